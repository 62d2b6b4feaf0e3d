#include "routing/check.hpp"

#include <algorithm>
#include <bitset>
#include <span>

#include "base/parallel.hpp"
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

    std::vector<Lid> lids_in_use_or_routed() const {
        std::vector<Lid> lids;
        for (const Lid lid : IdRange<Lid>{1, last_unicast_lid.value() + 1U}) {
            if (lid.value() < longest_table_ || fabric_.find_end_port(lid)) lids.push_back(lid);
        }
        return lids;
    }

    void follow(std::span<const Lid> lids) {
        for (const Lid lid : lids) {
            look_up(lid);
            note_waits();
            if (const std::optional<PortIndex> owner = fabric_.find_end_port(lid))
                count_missing(lid, *owner, verdict_);
        }
    }

    // Of one that has followed higher LIDs.
    void add_findings(const Checker& other) {
        verdict_.missing_routes += other.verdict_.missing_routes;
        if (!verdict_.first_missing) verdict_.first_missing = other.verdict_.first_missing;
        for (const PortIndex port : waits_for_.indices()) waits_for_[port] |= other.waits_for_[port];
    }

    Verdict verdict() const {
        Verdict verdict = verdict_;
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
    Verdict verdict_;
};

std::optional<fabric::PortId> switch_beyond(const fabric::Fabric& fabric, std::optional<PortIndex> port) {
    const std::optional<PortIndex> peer = port ? fabric[*port].peer : std::nullopt;
    return peer && fabric.node_of(*peer).is_switch() ? std::optional{fabric.id_of(*peer)} : std::nullopt;
}

bool are_cabled_alike(const fabric::Fabric& then, fabric::NodeIndex was, const fabric::Fabric& now,
                      fabric::NodeIndex is) {
    bool are_alike = then[was].guid == now[is].guid && then[was].port_count == now[is].port_count;
    for (const PortIndex port : now.ports_of(is))
        are_alike = are_alike &&
                    switch_beyond(now, port) == switch_beyond(then, then.find_port(was, now[port].number));
    return are_alike;
}

// The LIDs that need following again, if no cable between switches and no entry that leads to one has
// changed. Then no channel waits for any other than before.
std::optional<std::vector<Lid>> lids_changed_at_the_edge(const fabric::Fabric& then,
                                                         const fabric::ForwardingTables& before,
                                                         const fabric::Fabric& now,
                                                         const fabric::ForwardingTables& after) {
    if (then.switches().size() != now.switches().size()) return std::nullopt;
    std::vector<Lid> lids;
    for (std::size_t position = 0; position < now.switches().size(); ++position) {
        const fabric::NodeIndex was = then.switches()[position];
        const fabric::NodeIndex is = now.switches()[position];
        if (!are_cabled_alike(then, was, now, is) || !before[was] || !after[is]) return std::nullopt;
        if (before[was] == after[is]) continue;
        for (const Lid lid : IdRange<Lid>{1, std::max(before[was]->size(), after[is]->size())}) {
            const PortNumber exit = fabric::exit_for(*after[is], lid);
            if (exit == fabric::exit_for(*before[was], lid)) continue;
            if (switch_beyond(now, now.find_port(is, exit))) return std::nullopt;
            lids.push_back(lid);
        }
    }
    const auto place_of = [](const fabric::Fabric& fabric, Lid lid) {
        const std::optional<PortIndex> owner = fabric.find_end_port(lid);
        return owner ? std::optional{fabric.id_of(fabric[*owner].peer.value_or(*owner))} : std::nullopt;
    };
    for (const Lid lid : IdRange<Lid>{1, last_unicast_lid.value() + 1U}) {
        if (place_of(now, lid) != place_of(then, lid)) lids.push_back(lid);
    }
    std::ranges::sort(lids);
    lids.erase(std::ranges::unique(lids).begin(), lids.end());
    return lids;
}

Verdict check_lids(Checker blank, std::span<const Lid> lids, std::size_t switches) {
    const auto follow_share = [&](std::size_t first, std::size_t end) {
        Checker checker = blank;
        checker.follow(lids.subspan(first, end - first));
        return checker;
    };
    for (const Checker& share : in_shares(lids.size(), lids.size() * switches, follow_share))
        blank.add_findings(share);
    return blank.verdict();
}

}  // namespace

Verdict check(const fabric::Fabric& fabric, const fabric::ForwardingTables& tables) {
    Checker checker{fabric, tables};
    const std::vector<Lid> lids = checker.lids_in_use_or_routed();
    return check_lids(std::move(checker), lids, fabric.switches().size());
}

Verdict check_change(const fabric::Fabric& sound_fabric, const fabric::ForwardingTables& sound_tables,
                     const fabric::Fabric& fabric, const fabric::ForwardingTables& tables) {
    const std::optional<std::vector<Lid>> lids =
        lids_changed_at_the_edge(sound_fabric, sound_tables, fabric, tables);
    return lids ? check_lids(Checker{fabric, tables}, *lids, fabric.switches().size())
                : check(fabric, tables);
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
