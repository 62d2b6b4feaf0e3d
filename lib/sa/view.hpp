// The subnet as one request finds it, and the rule of who may see whom.
#pragma once

#include <memory>
#include <optional>

#include "base/gid.hpp"
#include "config/qos.hpp"
#include "sa/route_map.hpp"

namespace weft::sa {

using fabric::PortIndex;

// 4.096 us * 2^18, about a second: how long the manager lets a switch hold a packet.
constexpr std::uint8_t usual_packet_life = 18;

struct View {
    std::shared_ptr<const fabric::Snapshot> snapshot;
    std::uint64_t subnet_prefix = link_local_prefix;
    std::optional<BitRate> max_rate;
    std::shared_ptr<RouteMap> routes;  // of the snapshot
    config::QosPtr qos;                // or null

    const fabric::Fabric& fabric() const { return *snapshot->fabric; }
    const fabric::PKeyTable& keys(PortIndex port) const { return (*snapshot->keys)[port]; }
    const fabric::NodeAttributes& attributes(PortIndex port) const {
        return *(*snapshot->attributes)[fabric()[port].node];
    }

    // Of two end ports: they are the same, or could exchange a packet.
    bool sees(PortIndex viewer, PortIndex port) const {
        return viewer == port || keys(viewer).shares_any(keys(port));
    }
    bool holds(PortIndex port, PKey partition) const { return keys(port).key_for(partition).has_value(); }
    // It is known not to be in the partition. A table that could not be read proves nothing.
    bool has_left(Guid port, PKey partition) const;

    // The key that the stock tools know proves nothing. Among tenants it counts only from a manager's port,
    // and otherwise only from a full member of the default partition.
    bool trusts_well_known_key(PortIndex port) const;

    // Every port also has a link-local GID.
    bool is_on_subnet(Gid gid) const { return gid.high == subnet_prefix || gid.high == link_local_prefix; }
    Gid gid_of(Guid guid) const { return Gid::of_port(subnet_prefix, guid); }
    Gid gid_of(PortIndex port) const { return gid_of(fabric()[port].guid); }

    std::uint8_t service_level_of(PKey partition) const;
    std::string partition_label(PKey partition) const;  // its name, or else its key
    BitRate capped(BitRate rate) const { return max_rate ? std::min(rate, *max_rate) : rate; }
};

}  // namespace weft::sa
