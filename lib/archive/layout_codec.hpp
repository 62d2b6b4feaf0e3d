// What images share until it changes: the topology, and the memberships of its ports.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "archive/table.hpp"
#include "history/image.hpp"

namespace weft::archive {

std::string encode_topology(const fabric::Fabric& fabric);
std::shared_ptr<const fabric::Fabric> decode_topology(const Table& table);  // null if it makes no sense

struct StoredPort {
    fabric::PortIndex index;
    wire::LinkRate rate;
};

// Much quicker than decoding the whole fabric.
std::optional<StoredPort> find_stored_port(const Table& topology, fabric::PortId id);

// The image's keys, virtual fabrics and lane maps. Decoding needs its fabric.
std::string encode_memberships(const history::Image& image);
void decode_memberships(const Table& table, history::Image& image);

}  // namespace weft::archive
