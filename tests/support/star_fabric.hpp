// One switch with a host on each port, active and 4xHDR: the smallest fabric that has counters to compare.
#pragma once

#include <memory>

#include "fabric/builder.hpp"

namespace weft::test {

// The switch is "leaf" and has LID 1. Host N, counted from 1, is "hostN" on its port N and has LID N + 1.
class StarFabric {
public:
    static constexpr Guid leaf{0x100};
    static constexpr fabric::PortId leaf_port(unsigned number) { return {leaf, PortNumber{number}}; }
    static constexpr fabric::PortId host_port(unsigned host) { return {Guid{0x1000 + host}, PortNumber{1}}; }

    explicit StarFabric(unsigned hosts, bool enhanced_port0 = false) {
        builder_.add_node({.guid = leaf,
                           .type = wire::NodeType::switch_node,
                           .description = "leaf",
                           .port_count = static_cast<std::uint8_t>(hosts + 1),  // one is left down
                           .enhanced_port0 = enhanced_port0});
        address(leaf_port(0), Lid{1});
        for (unsigned host = 1; host <= hosts; ++host) {
            builder_.add_node(
                {.guid = host_port(host).node, .description = fmt::format("host{}", host), .port_count = 1});
            address(host_port(host), Lid{host + 1});
            activate(leaf_port(host));
            builder_.connect(leaf_port(host), host_port(host));
        }
    }

    fabric::Port& operator[](fabric::PortId id) { return builder_.port(id); }
    void set_manager_port(fabric::PortId id) { builder_.set_manager_port(id); }
    std::shared_ptr<const fabric::Fabric> build() const {
        return std::make_shared<const fabric::Fabric>(builder_.build());
    }

    void activate(fabric::PortId id) {
        builder_.port(id).state = wire::PortState::active;
        builder_.port(id).rate = {wire::Speed::hdr, 4};
    }

private:
    void address(fabric::PortId id, Lid lid) {
        activate(id);
        builder_.port(id).guid = id.node;
        builder_.port(id).lid = lid;
    }

    fabric::FabricBuilder builder_;
};

}  // namespace weft::test
