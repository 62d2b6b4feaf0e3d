#include "routing/check.hpp"

#include <algorithm>
#include <bitset>
#include <span>

#include "base/text.hpp"
#include "fabric/names.hpp"

namespace weft::routing {
namespace {

using fabric::PortIndex;

class Checker {
public:
    Checker(const fabric::Fabric& fabric, const fabric::ForwardingTables& tables)
        : fabric_(fabric), beyond_(fabric.ports().size(), nowhere), waits_for_(fabric.ports().size()) {
        fabric::PerNode<std::uint32_t> positions(fabric.nodes().size(), nowhere);
        for (const fabric::NodeIndex node : fabric.switches()) {
            positions[node] = static_cast<std::uint32_t>(stops_.size());
            Stop& stop = stops_.emplace_back(Stop{fabric[node].first_port, fabric[node].port_count});
            if (tables[node]) stop.table = *tables[node];
            longest_table_ = std::max(longest_table_, stop.table.size());
        }
        for (const PortIndex port : fabric.ports().indices()) {
            if (const auto peer = fabric[port].peer) beyond_[port] = positions[fabric[*peer].node];
        }
        hops_.resize(stops_.size());
    }

    Verdict run() {
        Verdict verdict;
        for (const Lid lid : IdRange<Lid>{1, last_unicast_lid.value() + 1U}) {
            const std::optional<PortIndex> owner = fabric_.find_end_port(lid);
            if (!owner && lid.value() >= longest_table_) continue;
            look_up(lid);
            note_waits();
            if (owner) count_missing(lid, *owner, verdict);
        }
        verdict.credit_loop = find_credit_loop();
        return verdict;
    }

private:
    static constexpr std::uint32_t nowhere = ~0U;

    enum class Fate : std::uint8_t { unknown, lost, delivered };

    struct Stop {
        PortIndex port0;
        std::uint8_t port_count = 0;
        std::span<const PortNumber> table;

        PortIndex port(std::size_t number) const { return PortIndex{port0.value() + number}; }
    };

    // What a switch does with the LID at hand.
    struct Hop {
        PortIndex port;
        std::uint32_t next = nowhere;  // a position in stops_
        PortNumber exit = wire::no_route;
        Fate fate = Fate::unknown;
    };

    void look_up(Lid lid) {
        for (std::size_t at = 0; at < stops_.size(); ++at) {
            const Stop& stop = stops_[at];
            const PortNumber exit =
                lid.value() < stop.table.size() ? stop.table[lid.value()] : wire::no_route;
            if (exit == wire::no_route || exit.value() > stop.port_count) {
                hops_[at] = {.fate = Fate::lost};
            } else {
                const PortIndex port = stop.port(exit.value());
                hops_[at] = {.port = port, .next = beyond_[port], .exit = exit};
            }
        }
    }

    void note_waits() {
        for (const Hop& hop : hops_) {
            if (hop.next == nowhere || hops_[hop.next].next == nowhere) continue;
            waits_for_[hop.port][hops_[hop.next].exit.value()] = true;
        }
    }

    void count_missing(Lid lid, PortIndex owner, Verdict& verdict) {
        const auto last_port = fabric_.node_of(owner).is_switch() ? owner : fabric_[owner].peer;
        std::vector<std::uint32_t> trail;
        for (std::uint32_t start = 0; start < hops_.size(); ++start) {
            // A switch counts as lost while it is on the trail, which is right if the trail comes back to it.
            std::uint32_t at = start;
            for (; at != nowhere && hops_[at].fate == Fate::unknown; at = hops_[at].next) {
                hops_[at].fate = Fate::lost;
                trail.push_back(at);
            }
            const bool arrives =
                at == nowhere ? hops_[trail.back()].port == last_port : hops_[at].fate == Fate::delivered;
            for (; !trail.empty(); trail.pop_back()) {
                if (arrives) hops_[trail.back()].fate = Fate::delivered;
            }
            if (!arrives && verdict.missing_routes++ == 0)
                verdict.first_missing = {fabric_.switches()[start], lid};
        }
    }

    // A search by depth, with a stack of its own since a chain of waits can be as long as there are ports.
    std::vector<PortIndex> find_credit_loop() const {
        enum class Mark : std::uint8_t { unseen, on_path, cleared };
        fabric::PerPort<Mark> marks(waits_for_.size(), Mark::unseen);
        fabric::PerPort<std::uint16_t> exits_tried(waits_for_.size());
        std::vector<PortIndex> path;
        for (const PortIndex start : waits_for_.indices()) {
            if (marks[start] == Mark::unseen && waits_for_[start].any()) path.push_back(start);
            while (!path.empty()) {
                const PortIndex port = path.back();
                const Stop& stop = stops_[beyond_[port]];
                const std::size_t exit = ++exits_tried[port];
                marks[port] = exit > stop.port_count ? Mark::cleared : Mark::on_path;
                if (marks[port] == Mark::cleared) {
                    path.pop_back();
                } else if (waits_for_[port][exit]) {
                    const PortIndex next = stop.port(exit);
                    if (marks[next] == Mark::on_path) return {std::ranges::find(path, next), path.end()};
                    if (marks[next] == Mark::unseen) path.push_back(next);
                }
            }
        }
        return {};
    }

    const fabric::Fabric& fabric_;
    std::vector<Stop> stops_;
    std::size_t longest_table_ = 0;
    fabric::PerPort<std::uint32_t> beyond_;        // the switch at the cable's far end
    fabric::PerPort<std::bitset<256>> waits_for_;  // that switch's exits
    std::vector<Hop> hops_;
};

}  // namespace

Verdict check(const fabric::Fabric& fabric, const fabric::ForwardingTables& tables) {
    return Checker{fabric, tables}.run();
}

std::vector<Problem> problems_of(const Verdict& verdict, const fabric::Fabric& fabric) {
    std::vector<Problem> problems;
    if (const auto& first = verdict.first_missing) {
        problems.push_back(
            {"missing_routes",
             fmt::format("The forwarding tables lack {}, such as from {} to {} (LID {}).",
                         counted(verdict.missing_routes, "route"), fabric::node_label(fabric[first->from]),
                         fabric::port_label(fabric, *fabric.find_end_port(first->to)), first->to)});
    }
    if (!verdict.credit_loop.empty()) {
        std::vector<std::string> labels;
        labels.reserve(verdict.credit_loop.size());
        for (const PortIndex port : verdict.credit_loop) labels.push_back(fabric::port_label(fabric, port));
        problems.push_back(
            {"credit_loop",
             fmt::format("The routes can deadlock: a credit loop runs through {}.", listed(labels))});
    }
    return problems;
}

}  // namespace weft::routing
