#include "routing/balancer.hpp"

#include <algorithm>
#include <future>
#include <optional>
#include <utility>

#include "base/parallel.hpp"
#include "routing/main_path.hpp"

namespace weft::routing {
namespace {

// Below this, the next hops to a switch are found sooner than a thread is started.
constexpr std::size_t least_channels_to_look_ahead = 16'000;

class Balancer {
public:
    Balancer(const SwitchGraph& graph, const Ranks& ranks, const Destinations& destinations,
             const Assignment& assignment, Tables& tables)
        : graph_(graph),
          ranks_(ranks),
          destinations_(destinations),
          assignment_(assignment),
          tables_(tables),
          tracer_(graph, ranks, destinations),
          loads_(graph, assignment.flows),
          has_open_host_(graph.size()) {
        for (const SwitchIndex home : graph.switches()) {
            has_open_host_[home] = std::ranges::any_of(destinations.at(home), [&](const Destination& each) {
                return each.is_host() && is_open(each);
            });
        }
    }

    Flows run() {
        for (const SwitchIndex first : graph_.switches()) {
            if (has_open_host_[first]) route_hosts_from(first);
        }
        route_other_switches();

        Flows flows(graph_.channels().size());
        for (const ChannelIndex channel : flows.indices())
            flows[channel] = loads_.of[channel] / loads_.prices[channel];
        return flows;
    }

private:
    bool is_open(const Destination& destination) const {
        return assignment_.is_open[destination.lid.value()];
    }

    // Neighbours in turn fill the cables that they share evenly, whatever the order of their GUIDs. Each host
    // needs the loads of those before it, but another core can find the next hops to the next home meanwhile.
    void route_hosts_from(SwitchIndex first) {
        const auto launch = graph_.channels().size() >= least_channels_to_look_ahead ? std::launch::async
                                                                                     : std::launch::deferred;
        NextHops next_hops{graph_, ranks_};
        NextHops hops_ahead{graph_, ranks_};
        next_hops.compute_for(first);
        for (bool has_next = true; has_next; std::swap(next_hops, hops_ahead)) {
            has_open_host_[next_hops.home()] = false;
            homes_done_[next_hops.home()] = true;
            const auto next =
                std::ranges::find_if(next_hops.senders(), [&](SwitchIndex at) { return has_open_host_[at]; });
            has_next = next != next_hops.senders().end();
            std::future<void> looking_ahead;
            if (has_next)
                looking_ahead =
                    std::async(launch, [&hops_ahead, home = *next] { hops_ahead.compute_for(home); });

            const MainPathFinder main_paths{graph_, next_hops, destinations_.hosts()};
            for (const Destination& destination : destinations_.at(next_hops.home())) {
                if (is_open(destination) && destination.is_host())
                    route_host(next_hops, main_paths, destination);
                if (is_open(destination) && !destination.is_host())
                    write(destination, exits_to_switch(next_hops, destination.lid));
            }
            if (has_next) looking_ahead.get();
        }
    }

    // Management packets weigh nothing, so these do not depend on each other.
    void route_other_switches() {
        std::vector<Destination> open;
        for (const SwitchIndex home : graph_.switches()) {
            if (!homes_done_[home])
                std::ranges::copy_if(destinations_.at(home), std::back_inserter(open),
                                     [&](const Destination& each) { return is_open(each); });
        }
        const auto route_share = [&](std::size_t first, std::size_t end) {
            std::vector<PerSwitch<PortNumber>> exits;
            exits.reserve(end - first);
            NextHops next_hops{graph_, ranks_};
            for (const Destination& destination : std::span{open}.subspan(first, end - first)) {
                next_hops.compute_for(destination.home);
                exits.push_back(exits_to_switch(next_hops, destination.lid));
            }
            return exits;
        };
        auto destination = open.begin();
        for (const auto& share :
             in_shares(open.size(), open.size() * graph_.channels().size(), route_share)) {
            for (const PerSwitch<PortNumber>& exits : share) write(*destination++, exits);
        }
    }

    void write(const Destination& destination, const PerSwitch<PortNumber>& exits) {
        for (const SwitchIndex at : graph_.switches()) {
            if (at != destination.home) tables_.set(at, destination.lid, exits[at]);
        }
    }

    void restore(Tree& tree, Lid lid) const {
        const auto former = assignment_.to_restore.find(lid);
        if (former == assignment_.to_restore.end()) return;
        for (const auto& [at, exit] : former->second) tree.offer(at, exit);
    }

    PerSwitch<PortNumber> exits_to_switch(const NextHops& next_hops, Lid lid) const {
        Tree tree{graph_, next_hops, destinations_.hosts()};
        tree.recall(tables_, lid);
        restore(tree, lid);
        tree.complete(loads_, Placement::merge);
        return tree.exits();
    }

    void route_host(const NextHops& next_hops, const MainPathFinder& main_paths,
                    const Destination& destination) {
        Tree tree{graph_, next_hops, destinations_.hosts()};
        const bool is_new = tree.recall(tables_, destination.lid) == 0;
        if (has_traffic_) {
            for (const auto& [channel, flow] : tracer_.flows_to(tables_, destination.lid))
                loads_.add(channel, -std::int64_t{flow});
        }
        const std::vector<ChannelIndex> avoided = channels_of_siblings(destination);
        const auto more_than_any_load =
            static_cast<std::int64_t>(destinations_.host_count() * destinations_.table_size());
        weigh(avoided, more_than_any_load);
        if (is_new) {
            tree = along_main_path(next_hops, main_paths.find(loads_));
        } else {
            restore(tree, destination.lid);
            tree.complete(loads_, Placement::scatter);
            if (!assignment_.new_channels.empty()) draw_onto_new_channels(next_hops, main_paths, tree);
        }
        weigh(avoided, -more_than_any_load);
        tree.add_to(loads_);
        write(destination, tree.exits());
    }

    // Those that carry traffic to the port's lower LIDs, each as often as it does.
    std::vector<ChannelIndex> channels_of_siblings(const Destination& destination) const {
        std::vector<ChannelIndex> channels;
        for (unsigned back = 1; back <= destination.path_bits; ++back) {
            for (const auto& [channel, flow] : tracer_.flows_to(tables_, Lid{destination.lid.value() - back}))
                channels.push_back(channel);
        }
        return channels;
    }

    void weigh(const std::vector<ChannelIndex>& channels, std::int64_t flow) {
        for (const ChannelIndex channel : channels) loads_.add(channel, flow);
    }

    Tree along_main_path(const NextHops& next_hops, const std::vector<ChannelIndex>& main_path) {
        // Enough to outweigh the small differences near the senders, but not one more host's traffic.
        const auto discount = static_cast<std::int64_t>(destinations_.host_count() / 4);
        Tree tree{graph_, next_hops, destinations_.hosts()};
        weigh(main_path, -discount);
        tree.complete(loads_, Placement::merge);
        weigh(main_path, discount);
        return tree;
    }

    void draw_onto_new_channels(const NextHops& next_hops, const MainPathFinder& main_paths, Tree& tree) {
        const auto take_if_better = [&](Tree other) {
            if (other.cost_on(loads_) < tree.cost_on(loads_)) tree = std::move(other);
        };
        // One switch turns, if that joins traffic which is already on its way.
        PerSwitch<std::uint32_t> flows = tree.flows();
        for (const ChannelIndex channel : assignment_.new_channels) {
            const SwitchIndex from = graph_.source_of(channel);
            if (flows[from] == 0 || flows[graph_[channel].to] == 0) continue;
            if (Tree turned = tree; turned.offer(from, graph_[channel].exit))
                take_if_better(std::move(turned));
        }
        // Or the whole main path moves.
        flows = tree.flows();
        const std::vector<ChannelIndex> main_path = main_paths.find(loads_);
        const auto is_new_and_unused = [&](ChannelIndex channel) {
            const SwitchIndex from = graph_.source_of(channel);
            return std::ranges::binary_search(assignment_.new_channels, channel) &&
                   (flows[from] == 0 || tree.exit_of(from).channel != channel);
        };
        if (std::ranges::any_of(main_path, is_new_and_unused))
            take_if_better(along_main_path(next_hops, main_path));
    }

    const SwitchGraph& graph_;
    const Ranks& ranks_;
    const Destinations& destinations_;
    const Assignment& assignment_;
    Tables& tables_;
    RouteTracer tracer_;
    Loads loads_;
    bool has_traffic_ = std::ranges::any_of(assignment_.flows, [](std::int64_t flow) { return flow > 0; });
    PerSwitch<bool> has_open_host_;
    PerSwitch<bool> homes_done_ = PerSwitch<bool>(graph_.size());
};

}  // namespace

Flows balance(const SwitchGraph& graph, const Ranks& ranks, const Destinations& destinations,
              const Assignment& assignment, Tables& tables) {
    return Balancer{graph, ranks, destinations, assignment, tables}.run();
}

}  // namespace weft::routing
