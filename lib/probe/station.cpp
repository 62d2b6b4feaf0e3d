#include "probe/station.hpp"

#include <algorithm>

#include "rdma/devices.hpp"

namespace weft::probe {

bool Station::can_address(const rdma::Endpoint& peer) const {
    return gid.type == peer.gid_type && gid.is_ipv4() == local::GidEntry{.gid = peer.gid}.is_ipv4();
}

Result<Station> choose_station(std::span<const local::Port> ports, const StationWish& wish) {
    local::Port port = WEFT_TRY(local::choose_traffic_port(ports, wish.port));
    if (wish.mtu) port.mtu = std::min(port.mtu, *wish.mtu);
    if (!wish.gid) {
        if (const auto best = local::recommended_gid(port.gids)) return Station{port, *best};
        return fail(ErrorCode::unavailable, "{} has no GID; give its network interface an address",
                    port.name());
    }
    const auto found = std::ranges::find(port.gids, *wish.gid, &local::GidEntry::index);
    if (found != port.gids.end()) return Station{port, *found};
    return fail(ErrorCode::not_found, "{} has no GID at index {}; see weftctl ports", port.name(), *wish.gid);
}

Result<Station> find_station(const StationWish& wish) {
    return choose_station(WEFT_TRY(rdma::list_ports()).ports, wish);
}

}  // namespace weft::probe
