#include "pm/sweeper.hpp"

#include <algorithm>

#include "base/task_group.hpp"
#include "fabric/names.hpp"

namespace weft::pm {
namespace {

// A newly silent agent costs four time-outs, which should still fit in the interval.
mad::ClientLimits limits_for(Duration interval) {
    return {.window = 32,
            .window_per_gate = 2,
            .timeout = std::clamp<Duration>(interval / 5, 50ms, 250ms),
            .retries = 2};
}

}  // namespace

Sweeper::Sweeper(EventLoop& loop, mad::Dispatcher& dispatcher)
    : loop_(loop), client_(loop, dispatcher, limits_for({})) {}

void Sweeper::set_interval(Duration interval) {
    interval_ = interval;
    client_.set_limits(limits_for(interval));
}

Task<> Sweeper::fill(Sweep& sweep) {
    sweep.interval = interval_;
    sweep.started = loop_.now();
    follow(sweep.fabric);
    if (std::exchange(parts_, sweep.parts) != sweep.parts) {
        for (auto& [id, agent] : agents_) agent.read_parts_again();
    }

    Polling polling{loop_, client_, sweep, proven_, may_clear_, interval_ / 4};
    const std::vector<Agent*> order = polling_order();
    const auto poll = [&polling](Agent* agent) { return agent->poll(polling); };
    co_await for_each_concurrently(order, agents_at_once, poll);

    note_missed(sweep);
    sweep.finished = loop_.now();
    sweep.finished_wall = loop_.wall_now();
}

void Sweeper::follow(const std::shared_ptr<const fabric::Fabric>& fabric) {
    if (fabric == fabric_) return;
    fabric_ = fabric;
    std::map<fabric::PortId, Agent> known = std::exchange(agents_, {});
    for (const fabric::PortIndex end_port : fabric->end_ports()) {
        const fabric::PortId id = fabric->id_of(end_port);
        Agent& agent = agents_[id] = std::move(known[id]);
        agent.place_in(*fabric, end_port);
        if (agent.ports().empty()) agents_.erase(id);
    }
}

// Agents that were silent come last, and get a quarter of the interval. If that is too little for all, they
// take turns.
std::vector<Agent*> Sweeper::polling_order() {
    std::vector<Agent*> order;
    std::vector<Agent*> silent;
    for (auto& [id, agent] : agents_) (agent.is_silent() ? silent : order).push_back(&agent);
    // The longest conversations start first, or one switch would be left talking alone at the end.
    std::ranges::sort(order, {}, [](const Agent* agent) {
        return std::pair{-std::ssize(agent->ports()), agent->ports().front()};
    });

    std::ranges::sort(silent, {}, [](const Agent* agent) {
        return std::pair{agent->last_tried(), agent->ports().front()};
    });
    const std::size_t rounds = std::max<std::size_t>(interval_ / 4 / limits_for(interval_).timeout, 1);
    silent.resize(std::min(silent.size(), rounds * agents_at_once));
    order.insert(order.end(), silent.begin(), silent.end());
    return order;
}

void Sweeper::note_missed(Sweep& sweep) {
    missed_nodes_.clear();
    std::optional<Guid> last_named;
    for (const auto& [id, agent] : agents_) {
        for (const fabric::PortIndex port : agent.ports()) {
            history::ReadingStatus& status = sweep.samples[port].status;
            if (status == history::ReadingStatus::ok) continue;
            status = history::ReadingStatus::no_response;
            if (std::exchange(last_named, id.node) != id.node) {
                missed_nodes_.push_back(node_label(fabric_->node_of(port)));
            }
        }
    }
}

}  // namespace weft::pm
