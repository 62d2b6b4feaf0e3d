#include "routing/job_traffic.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace weft::routing {

RailTraffic traffic_of(fabric::JobPtr job, const fabric::Rail& rail, const fabric::Fabric& fabric,
                       const Destinations& destinations, const RailTraffic* earlier) {
    RailTraffic traffic{.job = std::move(job)};
    std::unordered_map<Guid, Lid> last_lids;
    for (const RailTraffic::Member& member :
         earlier != nullptr ? std::span{earlier->members} : std::span<const RailTraffic::Member>{})
        last_lids.emplace(member.port, member.lid);
    for (const Guid guid : rail) {
        const std::optional<fabric::PortIndex> port = fabric.find_end_port(guid);
        Lid lid = port ? fabric[*port].lid : Lid{};
        if (const auto last = last_lids.find(guid);
            lid == Lid{} && last != last_lids.end() && !fabric.find_end_port(last->second))
            lid = last->second;
        const Destination* destination = destinations.find(lid);
        if (destination == nullptr || !destination->is_host()) continue;
        traffic.members.push_back({guid, lid, destination->last_port.node});
        if (port)
            traffic.bits_per_second =
                std::max<std::int64_t>(traffic.bits_per_second, fabric[*port].rate.data().bits_per_second);
    }
    if (earlier != nullptr)
        traffic.bits_per_second = std::max(traffic.bits_per_second, earlier->bits_per_second);
    return traffic;
}

Senders::Senders(const RailTraffic& rail, const SwitchGraph& graph) : bits_per_second_(rail.bits_per_second) {
    const std::int64_t to_each = bits_per_second_ / std::max<std::int64_t>(std::ssize(rail.members) - 1, 1);
    std::map<SwitchIndex, Traffic> by_switch;
    homes_.reserve(rail.members.size());
    for (const RailTraffic::Member& member : rail.members)
        by_switch[homes_.emplace_back(*graph.find(member.home))].all_to_all += to_each;
    all_to_all_.assign(by_switch.begin(), by_switch.end());
}

Senders::Inflow Senders::to(std::size_t member) const {
    Inflow inflow = all_to_all_;
    const SwitchIndex predecessor = homes_[(member + homes_.size() - 1) % homes_.size()];
    std::ranges::lower_bound(inflow, predecessor, {}, &Inflow::value_type::first)->second.ring =
        bits_per_second_;
    return inflow;
}

}  // namespace weft::routing
