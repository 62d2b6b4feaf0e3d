#include "routing/route_tracer.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include "base/parallel.hpp"

namespace weft::routing {

// Some neighbouring LIDs, which are followed together because they share a cache line in every table.
template <std::size_t Width>
class RouteTracer::LidBatch {
public:
    LidBatch(const RouteTracer& tracer, const Tables& tables)
        : tracer_(tracer), tables_(tables), flows_(tables.size()), outcomes_(tables.size()) {}

    // Calls carry(channel, flow) for every channel that has any. Returns which of the LIDs are sound.
    std::array<bool, Width> follow(std::size_t first_lid, const auto& carry) {
        first_lid_ = first_lid;
        width_ = std::min(Width, tracer_.destinations_.table_size() - first_lid);
        start();
        for (const SwitchIndex at : tracer_.lowest_first_) pass<Slope::up>(at, carry);
        std::array<bool, Width> is_sound;
        is_sound.fill(true);
        for (const SwitchIndex at : std::views::reverse(tracer_.lowest_first_)) {
            pass<Slope::down>(at, carry);
            for (std::size_t lane = 0; lane < Width; ++lane)
                is_sound[lane] &= outcomes_[at][lane] != Outcome::lost;
        }
        return is_sound;
    }

private:
    enum class Outcome : std::uint8_t { lost, climbs_first, descends_home };

    void start() {
        std::array<std::uint32_t, Width> is_host{};
        std::ranges::fill(outcomes_, std::array<Outcome, Width>{});
        for (std::size_t lane = 0; lane < width_; ++lane) {
            const Destination* destination = tracer_.destinations_.find(Lid{first_lid_ + lane});
            if (destination == nullptr) continue;
            outcomes_[destination->home][lane] = Outcome::descends_home;
            is_host[lane] = destination->is_host() ? 1 : 0;
        }
        for (const SwitchIndex at : flows_.indices()) {
            const std::uint32_t hosts = tracer_.destinations_.hosts()[at];
            for (std::size_t lane = 0; lane < Width; ++lane) flows_[at][lane] = is_host[lane] * hosts;
        }
    }

    // Traffic moves on in the walk's direction, and a switch learns the outcome from where the walk has been.
    template <Slope Sweep>
    void pass(SwitchIndex at, const auto& carry) {
        const std::span<const Step> steps = tracer_.steps_of(at);
        const std::span<const PortNumber> exits = tables_[at].subspan(first_lid_, width_);
        for (std::size_t lane = 0; lane < exits.size(); ++lane) {
            const Step& step = step_by(steps, exits[lane]);
            if (step.slope == Sweep) {
                if (const std::uint32_t flow = flows_[at][lane]; flow > 0) {
                    flows_[step.next][lane] += flow;
                    carry(step.channel, flow);
                }
            } else if (step.slope != Slope::none && outcomes_[step.next][lane] != Outcome::lost) {
                outcomes_[at][lane] = Sweep == Slope::up ? Outcome::descends_home : Outcome::climbs_first;
            }
        }
    }

    const RouteTracer& tracer_;
    const Tables& tables_;
    std::size_t first_lid_ = 0;
    std::size_t width_ = 0;
    PerSwitch<std::array<std::uint32_t, Width>> flows_;
    PerSwitch<std::array<Outcome, Width>> outcomes_;
};

RouteTracer::RouteTracer(const SwitchGraph& graph, const Ranks& ranks, const Destinations& destinations)
    : graph_(graph),
      destinations_(destinations),
      lowest_first_(graph.size()),
      steps_(graph.fabric().ports().size()) {
    for (const SwitchIndex at : graph.switches()) {
        lowest_first_[ranks[at].value()] = at;
        for (const ChannelIndex index : graph.channels_from(at)) {
            const Channel& channel = graph[index];
            steps_[channel.port] = {channel.to, index,
                                    ranks[channel.to] > ranks[at] ? Slope::up : Slope::down};
        }
    }
}

std::span<const RouteTracer::Step> RouteTracer::steps_of(SwitchIndex at) const {
    const fabric::Node& node = graph_.fabric()[graph_.node_of(at)];
    return std::span{steps_}.subspan(node.first_port.value(), node.port_count + 1U);
}

RouteTracer::Findings RouteTracer::follow_all(const Tables& tables) const {
    constexpr std::size_t width = 64;
    const std::size_t lids = destinations_.table_size();
    const auto follow_share = [&](std::size_t first, std::size_t end) {
        Findings found{.flows = Flows(graph_.channels().size())};
        LidBatch<width> batch{*this, tables};
        for (std::size_t index = first; index < end; ++index) {
            const auto is_sound = batch.follow(index * width, [&](ChannelIndex channel, std::uint32_t flow) {
                found.flows[channel] += flow;
            });
            found.is_sound.insert(found.is_sound.end(), is_sound.begin(), is_sound.end());
        }
        return found;
    };
    Findings all{.flows = Flows(graph_.channels().size())};
    for (const Findings& share : in_shares((lids + width - 1) / width, lids * graph_.size(), follow_share)) {
        all.is_sound.insert(all.is_sound.end(), share.is_sound.begin(), share.is_sound.end());
        for (const ChannelIndex channel : all.flows.indices()) all.flows[channel] += share.flows[channel];
    }
    return all;
}

std::vector<std::pair<ChannelIndex, std::uint32_t>> RouteTracer::flows_to(const Tables& tables,
                                                                          Lid lid) const {
    std::vector<std::pair<ChannelIndex, std::uint32_t>> flows;
    LidBatch<1>{*this, tables}.follow(
        lid.value(), [&](ChannelIndex channel, std::uint32_t flow) { flows.emplace_back(channel, flow); });
    return flows;
}

void RouteTracer::clear_strays(Tables& tables) const {
    const fabric::Fabric& fabric = graph_.fabric();
    std::vector<std::size_t> ownerless;
    for (std::size_t lid = 0; lid < destinations_.table_size(); ++lid) {
        if (destinations_.find(Lid{lid}) == nullptr) ownerless.push_back(lid);
    }
    for (const SwitchIndex at : graph_.switches()) {
        for (const std::size_t lid : ownerless) {
            const PortNumber exit = tables[at][lid];
            if (exit == wire::no_route) continue;
            const Step& step = step_by(steps_of(at), exit);
            const std::optional<fabric::PortIndex> port = fabric.find_port(graph_.node_of(at), exit);
            const bool leaves_the_switches =
                step.slope == Slope::none && (!port || fabric[*port].is_end_port() || fabric[*port].peer);
            const bool turns_up = step.slope == Slope::down &&
                                  step_by(steps_of(step.next), tables[step.next][lid]).slope == Slope::up;
            if (leaves_the_switches || turns_up) tables.set(at, Lid{lid}, wire::no_route);
        }
    }
}

}  // namespace weft::routing
