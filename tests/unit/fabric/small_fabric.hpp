// A switch and three hosts, added out of order:
//
//     gpu001 mlx5_0 (LID 2) ──1┐      ┌3── 1 ┐ storage (LIDs 8-11 on port 1, none on port 2;
//     gpu001 mlx5_1 (LID 3) ──2┴leaf01┴4── 2 ┘          port 3 is not cabled)
#pragma once

#include "fabric/builder.hpp"

namespace weft::test {

inline fabric::PortId port_id(std::uint64_t node, unsigned number) {
    return {Guid{node}, PortNumber{number}};
}

// A port's GUID is its node's plus its number.
inline void add_end_port(fabric::FabricBuilder& builder, std::uint64_t node, unsigned number, unsigned lid) {
    builder.port(port_id(node, number)) = {.guid = Guid{node + number}, .lid = Lid{lid}};
}

inline fabric::FabricBuilder small_fabric() {
    fabric::FabricBuilder builder;
    builder.add_node({.guid = Guid{0x400}, .description = "storage", .port_count = 3});
    builder.add_node({.guid = Guid{0x200},
                      .type = wire::NodeType::switch_node,
                      .description = "MF0;leaf01:MQM8700/U1",
                      .port_count = 8});
    builder.add_node({.guid = Guid{0x100}, .description = "gpu001 mlx5_0", .port_count = 1});
    builder.add_node({.guid = Guid{0x300}, .description = "gpu001 mlx5_1", .port_count = 1});
    add_end_port(builder, 0x200, 0, 1);
    add_end_port(builder, 0x100, 1, 2);
    add_end_port(builder, 0x300, 1, 3);
    add_end_port(builder, 0x400, 1, 8);
    add_end_port(builder, 0x400, 2, 0);
    builder.port(port_id(0x400, 1)).lmc = 2;
    builder.connect(port_id(0x100, 1), port_id(0x200, 1));
    builder.connect(port_id(0x200, 2), port_id(0x300, 1));
    builder.connect(port_id(0x400, 1), port_id(0x200, 3));
    builder.connect(port_id(0x400, 2), port_id(0x200, 4));
    builder.set_manager_port(port_id(0x100, 1));
    return builder;
}

}  // namespace weft::test
