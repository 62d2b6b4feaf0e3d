// A snapshot's routes, packed so that following one misses the cache only in the forwarding tables. That is
// most of what a path query costs.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "fabric/snapshot.hpp"

namespace weft::sa {

// What every link on a way allows.
struct WayLimits {
    wire::Mtu mtu = wire::Mtu::bytes_4096;
    std::uint32_t megabits = ~0U;

    static WayLimits of(const fabric::Port& port);
    void narrow_to(WayLimits other) {
        mtu = std::min(mtu, other.mtu);
        megabits = std::min(megabits, other.megabits);
    }
    BitRate rate() const { return {std::uint64_t{megabits} * 1'000'000}; }
};

class RouteMap {
public:
    explicit RouteMap(const fabric::Snapshot& snapshot)
        : fabric_(snapshot.fabric), routes_(snapshot.routes), is_provisional_(snapshot.is_provisional) {}

    bool is_of(const fabric::Snapshot& snapshot) const {
        return snapshot.fabric == fabric_ && snapshot.routes == routes_ &&
               snapshot.is_provisional == is_provisional_;
    }
    // Between two end ports. Nothing if a packet to that LID would not arrive.
    std::optional<WayLimits> follow(fabric::PortIndex from, fabric::PortIndex to, Lid lid);

private:
    struct Link {
        enum class To : std::uint8_t { nowhere, a_switch, an_end_port };

        WayLimits limits;
        std::uint32_t place = 0;  // in switches_, or a port's index
        To to = To::nowhere;
    };
    struct Switch {
        std::span<const PortNumber> exits;
        std::uint32_t port0 = 0;
        std::uint32_t port_count = 0;
    };

    void pack();

    std::shared_ptr<const fabric::Fabric> fabric_;
    std::shared_ptr<const fabric::ForwardingTables> routes_;
    bool is_provisional_;
    wire::Mtu least_trunk_mtu_ = wire::Mtu::bytes_4096;
    fabric::PerPort<Link> links_;  // empty until the first query. A switch's port 0 leads into its switch
    std::vector<Switch> switches_;
};

}  // namespace weft::sa
