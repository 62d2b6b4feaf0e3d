// The port and the GID that one end of a probe uses.
#pragma once

#include <optional>
#include <span>

#include "local/choice.hpp"
#include "rdma/connection.hpp"

namespace weft::probe {

struct LocalEndFilter {
    local::PortFilter port;
    std::optional<local::GidIndex> gid;  // otherwise the recommended one
    std::optional<wire::Mtu> mtu;        // to stay below the port's
};

struct LocalEnd {
    local::Port port;
    local::GidEntry gid;

    // Whether the two GIDs are of one type and one IP version.
    bool can_address(const rdma::Endpoint& peer) const;
};

Result<LocalEnd> choose_local_end(std::span<const local::Port> ports, const LocalEndFilter& filter);
Result<LocalEnd> find_local_end(const LocalEndFilter& filter);  // among this machine's ports, as they are now

}  // namespace weft::probe
