#include "cc/marks.hpp"

#include <algorithm>

#include "base/task_group.hpp"

namespace weft::cc {
namespace {

using HostLogs = std::map<Guid, wire::HostCongestionLog>;

// A device's clock may run a little fast, and an answer takes its time.
constexpr Duration slack = 1s;

Duration age_of(std::uint32_t stamp, std::uint32_t now) {
    return std::chrono::duration_cast<Duration>(wire::CongestionTicks{now - stamp});
}

Task<> read_host(Agents& agents, Guid end_port, HostLogs& logs) {
    const Result<wire::HostCongestionLog> log = co_await agents.get<wire::HostCongestionLog>(end_port);
    if (log && log->type == wire::CongestionLogType::of_host) logs[end_port] = *log;
}

void note_slowing(MarkedFlow& flow, const fabric::Fabric& fabric, const HostLogs& logs, Duration period) {
    const auto log = logs.find(flow.source);
    if (log == logs.end()) return;
    for (const wire::HostCongestionLog::Entry& entry : log->second.entries) {
        const std::optional<fabric::PortIndex> remote = fabric.find_end_port(entry.remote);
        if (remote && fabric[*remote].guid == flow.destination && entry.service_level == flow.service_level &&
            age_of(entry.time, log->second.time) <= 2 * period + slack)
            flow.slowed_queue_pair = entry.local_queue_pair;
    }
}

}  // namespace

Task<> Marks::gather(std::vector<Guid> switch_ports, Duration period) {
    std::ranges::sort(switch_ports);
    std::erase_if(readings_,
                  [&](const auto& entry) { return !std::ranges::binary_search(switch_ports, entry.first); });
    Drafts drafts;
    std::set<Guid> sources;
    const auto from_switch = [&](Guid port) { return read_switch(port, period, drafts, sources); };
    co_await for_each_concurrently(switch_ports, agents_at_once, from_switch);
    HostLogs logs;
    const auto from_host = [&](Guid port) { return read_host(agents_, port, logs); };
    co_await for_each_concurrently(sources, agents_at_once, from_host);

    for (auto& [node, flows] : drafts) {
        for (MarkedFlow& flow : flows) note_slowing(flow, *agents_.snapshot()->fabric, logs, period);
        std::ranges::stable_sort(flows, std::greater{}, &MarkedFlow::last);
        flows.resize(std::min(flows.size(), most_flows_of_a_switch));
        flows_[node] = std::make_shared<const std::vector<MarkedFlow>>(std::move(flows));
    }
    forget_old();
}

// The count of events is not relied on, since any other reader restarts it.
Task<> Marks::read_switch(Guid end_port, Duration period, Drafts& drafts, std::set<Guid>& sources) {
    const Result<wire::SwitchCongestionLog> log = co_await agents_.get<wire::SwitchCongestionLog>(end_port);
    const fabric::Snapshot& snapshot = *agents_.snapshot();
    const std::optional<fabric::PortIndex> port = snapshot.fabric->find_end_port(end_port);
    if (!log || log->type != wire::CongestionLogType::of_switch || !port) co_return;

    LastReading& last = readings_.try_emplace(end_port, LastReading{loop_.now() - period}).first->second;
    for (const wire::SwitchCongestionLog::Entry& entry : log->entries) {
        const Duration age = age_of(entry.time, log->time);
        const std::optional<fabric::PortIndex> source = snapshot.fabric->find_end_port(entry.source);
        if (!source || age > loop_.now() - last.time + slack || std::ranges::count(last.entries, entry) > 0)
            continue;
        note(snapshot, (*snapshot.fabric)[*port].node, entry,
             std::chrono::time_point_cast<WallTime::duration>(loop_.wall_now() - age), drafts);
        if (!snapshot.fabric->node_of(*source).is_switch()) sources.insert((*snapshot.fabric)[*source].guid);
    }
    last = {loop_.now(), log->entries};
}

// An entry does not name its port, but the switch's routes do.
void Marks::note(const fabric::Snapshot& snapshot, fabric::NodeIndex node,
                 const wire::SwitchCongestionLog::Entry& entry, WallTime when, Drafts& drafts) {
    const fabric::Fabric& fabric = *snapshot.fabric;
    const std::optional<fabric::PortIndex> destination = fabric.find_end_port(entry.destination);
    const std::shared_ptr<const fabric::ForwardingTable>& routes = (*snapshot.routes)[node];
    if (!destination || !routes || fabric::exit_for(*routes, entry.destination) == wire::no_route) return;
    const MarkedFlow seen{.exit = {fabric[node].guid, fabric::exit_for(*routes, entry.destination)},
                          .source = fabric[*fabric.find_end_port(entry.source)].guid,
                          .destination = fabric[*destination].guid,
                          .service_level = entry.service_level,
                          .first = when,
                          .last = when};

    const auto [draft, is_new] = drafts.try_emplace(seen.exit.node);
    std::vector<MarkedFlow>& flows = draft->second;
    if (is_new && flows_.contains(seen.exit.node)) flows = *flows_.at(seen.exit.node);
    const auto name_of = [](const MarkedFlow& flow) {
        return std::tuple{flow.exit, flow.source, flow.destination, flow.service_level};
    };
    const auto known = std::ranges::find(flows, name_of(seen), name_of);
    MarkedFlow& flow = known != flows.end() ? *known : flows.emplace_back(seen);
    ++flow.samples;
    flow.first = std::min(flow.first, when);
    flow.last = std::max(flow.last, when);
}

// Each list has its newest flow first.
void Marks::forget_old() {
    const auto is_old = [this](const MarkedFlow& flow) {
        return flow.last < loop_.wall_now() - marks_are_kept_for;
    };
    for (auto& [node, flows] : flows_) {
        if (!flows->empty() && is_old(flows->back()))
            flows = std::make_shared<const std::vector<MarkedFlow>>(flows->begin(),
                                                                    std::ranges::find_if(*flows, is_old));
    }
    std::erase_if(flows_, [](const auto& entry) { return entry.second->empty(); });
}

}  // namespace weft::cc
