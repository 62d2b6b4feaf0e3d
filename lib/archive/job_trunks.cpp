#include "archive/job_trunks.hpp"

#include <algorithm>
#include <bitset>

#include "base/varint.hpp"

namespace weft::archive {
namespace {

using LidSet = std::bitset<0x10000>;

LidSet rerouted_lids(const history::Routes& before, const history::Routes& after) {
    LidSet lids;
    for (const history::SwitchRoutes& one : after.switches) {
        const history::SwitchRoutes* old = before.find(one.node);
        if (old == nullptr) return lids.set();
        if (old->table == one.table) continue;
        for (const Lid lid : fabric::lids_that_differ(*old->table, *one.table)) lids.set(lid.value());
    }
    return lids;
}

}  // namespace

// Each GUID is given as its step from the last, so a switch's further ports take two bytes each.
std::string pack_trunks(const TrunkEnds& ends) {
    std::string bytes;
    for (Guid last; const fabric::PortId& end : ends) {
        put_varint(bytes, end.node.value() - std::exchange(last, end.node).value());
        put_varint(bytes, end.number.value());
    }
    return bytes;
}

TrunkEnds unpack_trunks(std::string_view bytes) {
    TrunkEnds ends;
    for (std::uint64_t node = 0;;) {
        const std::optional<std::uint64_t> step = take_varint(bytes);
        const std::optional<std::uint64_t> number = take_varint(bytes);
        if (!step || !number) break;
        node += *step;
        ends.push_back({Guid{node}, PortNumber{*number}});
    }
    std::ranges::sort(ends);
    return ends;
}

std::vector<TrunkTracker::Crossing> TrunkTracker::follow(const fabric::Snapshot& snapshot,
                                                         const fabric::Jobs& jobs) {
    const history::RoutesPtr routes = history::routes_of(snapshot, routes_);
    if (!routes || (routes == routes_ && jobs == jobs_)) return {};
    const fabric::Fabric& fabric = *snapshot.fabric;
    const LidSet rerouted = routes_ ? rerouted_lids(*routes_, *routes) : LidSet{};
    const auto is_rerouted = [&](Guid guid) {
        const std::optional<fabric::PortIndex> port = fabric.find_end_port(guid);
        if (!port) return false;
        const unsigned base = fabric[*port].lid.value();
        for (unsigned path = 0; path < 1U << fabric[*port].lmc; ++path) {
            if (rerouted.test(base | path)) return true;
        }
        return false;
    };
    std::vector<Crossing> crossings;
    for (const fabric::JobPtr& job : jobs) {
        if (std::ranges::count(jobs_, job) > 0 && std::ranges::none_of(ports_of(*job), is_rerouted)) continue;
        TrunkEnds ends;
        for (const fabric::PortIndex end : trunks_of(*job, *routes, fabric))
            ends.push_back(fabric.id_of(end));
        std::ranges::sort(ends);
        crossings.push_back({job, std::move(ends)});
    }
    routes_ = routes;
    jobs_ = jobs;
    return crossings;
}

}  // namespace weft::archive
