#include "probe/local_end.hpp"

#include <algorithm>

#include "rdma/devices.hpp"

namespace weft::probe {

bool LocalEnd::can_address(const rdma::Endpoint& peer) const {
    return gid.type == peer.gid_type && gid.is_ipv4() == local::GidEntry{.gid = peer.gid}.is_ipv4();
}

Result<LocalEnd> choose_local_end(std::span<const local::Port> ports, const LocalEndFilter& filter) {
    local::Port port = WEFT_TRY(local::choose_traffic_port(ports, filter.port));
    if (filter.mtu) port.mtu = std::min(port.mtu, *filter.mtu);
    if (!filter.gid) {
        if (const auto best = local::recommended_gid(port.gids)) return LocalEnd{port, *best};
        return fail(ErrorCode::unavailable, "{} has no GID; give its network interface an address",
                    port.name());
    }
    const auto found = std::ranges::find(port.gids, *filter.gid, &local::GidEntry::index);
    if (found != port.gids.end()) return LocalEnd{port, *found};
    return fail(ErrorCode::not_found, "{} has no GID at index {}; see weftctl ports", port.name(),
                *filter.gid);
}

Result<LocalEnd> find_local_end(const LocalEndFilter& filter) {
    return choose_local_end(WEFT_TRY(rdma::list_ports()).ports, filter);
}

}  // namespace weft::probe
