#include "routing/job_flows.hpp"

#include <algorithm>
#include <ranges>

namespace weft::routing {

void JobFlows::trace(Lid lid, SwitchIndex home, const Senders::Inflow& inflow) {
    for (const SwitchIndex at : carriers_) {
        through_[at] = {};
        is_listed_[at] = 0;
    }
    carriers_.clear();
    lid_ = lid;
    home_ = home;

    for (const auto& [source, traffic] : inflow) {
        if (source == home) continue;
        const std::size_t first = carriers_.size();
        for (SwitchIndex at = source; at != home && std::exchange(is_listed_[at], 1) == 0;) {
            carriers_.push_back(at);
            if (const std::optional<ChannelIndex> exit = exit_of(at)) at = graph_[*exit].to;
        }
        std::reverse(carriers_.begin() + first, carriers_.end());
        through_[source] += traffic;
    }
    for (const SwitchIndex at : std::views::reverse(carriers_)) {
        if (const std::optional<ChannelIndex> exit = exit_of(at); exit && graph_[*exit].to != home)
            through_[graph_[*exit].to] += through_[at];
    }
}

void JobFlows::add_to(JobLoads& loads) const {
    for (const SwitchIndex at : carriers_) {
        if (const std::optional<ChannelIndex> exit = exit_of(at)) loads[*exit] += through_[at];
    }
}

void JobFlows::take_from(JobLoads& loads) const {
    for (const SwitchIndex at : carriers_) {
        if (const std::optional<ChannelIndex> exit = exit_of(at)) loads[*exit] += -through_[at];
    }
}

void JobFlows::send(SwitchIndex from, Traffic traffic, JobLoads& loads) {
    for (SwitchIndex at = from; at != home_;) {
        if (std::exchange(is_listed_[at], 1) == 0) carriers_.push_back(at);
        through_[at] += traffic;
        const std::optional<ChannelIndex> exit = exit_of(at);
        if (!exit) break;
        loads[*exit] += traffic;
        at = graph_[*exit].to;
    }
}

}  // namespace weft::routing
