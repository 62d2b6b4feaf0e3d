// What jobs send, as routing sees it: a ring and an all-to-all on each rail, at the speed of the hosts'
// links.
#pragma once

#include <cstdint>
#include <vector>

#include "fabric/job.hpp"
#include "routing/destinations.hpp"

namespace weft::routing {

// In bits a second. A job is in one phase or the other, so the two do not add up.
struct Traffic {
    std::int64_t ring = 0;
    std::int64_t all_to_all = 0;

    Traffic& operator+=(Traffic more) {
        ring += more.ring;
        all_to_all += more.all_to_all;
        return *this;
    }
    Traffic operator-() const { return {-ring, -all_to_all}; }
    bool operator==(const Traffic&) const = default;
};

// The ports of a rail that have routes.
struct RailTraffic {
    struct Member {
        Guid port;
        Lid lid;
        Guid home;  // its switch

        bool operator==(const Member&) const = default;
    };

    fabric::JobPtr job;
    std::vector<Member> members;
    std::int64_t bits_per_second = 0;  // that each sends
};

using RailPtr = std::shared_ptr<const RailTraffic>;

// A member of `earlier`, which may be null, stays for as long as its LID is routed to its switch. So a host
// that reboots moves no route.
RailTraffic traffic_of(fabric::JobPtr job, const fabric::Rail& rail, const fabric::Fabric& fabric,
                       const Destinations& destinations, const RailTraffic* earlier);

// Where the traffic to each member enters the switches.
class Senders {
public:
    using Inflow = std::vector<std::pair<SwitchIndex, Traffic>>;

    Senders(const RailTraffic& rail, const SwitchGraph& graph);

    SwitchIndex home_of(std::size_t member) const { return homes_[member]; }
    Inflow to(std::size_t member) const;

private:
    std::vector<SwitchIndex> homes_;
    std::int64_t bits_per_second_;
    Inflow all_to_all_;
};

}  // namespace weft::routing
