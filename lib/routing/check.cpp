#include "routing/check.hpp"

#include <algorithm>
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
        for (const Lid lid :
             IdRange<Lid>{1, std::clamp<std::size_t>(longest_table_, fabric_.lids().size() + 1,
                                                     last_unicast_lid.value() + 1U)}) {
            if (lid.value() < longest_table_ || fabric_.find_end_port(lid)) lids.push_back(lid);
        }
        return lids;
    }

    // They are known to close no loop.
    void start_from(CreditWaits waits) { waits_for_ = std::move(waits); }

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
        for (const PortIndex port : waits_for_.indices()) {
            has_new_waits_ = has_new_waits_ || (other.waits_for_[port] & ~waits_for_[port]).any();
            waits_for_[port] |= other.waits_for_[port];
        }
    }

    Verdict verdict() && {
        if (has_new_waits_) verdict_.credit_loop = find_credit_loop();
        verdict_.waits = std::make_shared<const CreditWaits>(std::move(waits_for_));
        return std::move(verdict_);
    }

private:
    static constexpr std::uint32_t nowhere = ~0U;

    enum class Outcome : std::uint8_t { unknown, lost, delivered };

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
        Outcome outcome = Outcome::unknown;
    };

    void look_up(Lid lid) {
        for (std::size_t at = 0; at < stops_.size(); ++at) {
            const Stop& stop = stops_[at];
            const PortNumber exit =
                lid.value() < stop.table.size() ? stop.table[lid.value()] : wire::no_route;
            if (exit == wire::no_route || exit.value() > stop.port_count) {
                hops_[at] = {.outcome = Outcome::lost};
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
            for (; at != nowhere && hops_[at].outcome == Outcome::unknown; at = hops_[at].next) {
                hops_[at].outcome = Outcome::lost;
                trail.push_back(at);
            }
            const bool arrives = at == nowhere ? hops_[trail.back()].port == last_port
                                               : hops_[at].outcome == Outcome::delivered;
            for (; !trail.empty(); trail.pop_back()) {
                if (arrives) hops_[trail.back()].outcome = Outcome::delivered;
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
                    if (marks[next] == Mark::unseen && waits_for_[next].any()) path.push_back(next);
                }
            }
        }
        return {};
    }

    const fabric::Fabric& fabric_;
    std::vector<Stop> stops_;
    std::size_t longest_table_ = 0;
    fabric::PerPort<std::uint32_t> beyond_;  // the switch at the cable's far end
    CreditWaits waits_for_;
    bool has_new_waits_ = false;
    std::vector<Hop> hops_;
    Verdict verdict_;
};

std::optional<fabric::PortId> switch_beyond(const fabric::Fabric& fabric, std::optional<PortIndex> port) {
    const std::optional<PortIndex> peer = port ? fabric[*port].peer : std::nullopt;
    return peer && fabric.node_of(*peer).is_switch() ? std::optional{fabric.id_of(*peer)} : std::nullopt;
}

bool have_same_switches(const fabric::Fabric& then, const fabric::Fabric& now) {
    return std::ranges::equal(
        then.switches(), now.switches(), [&](fabric::NodeIndex was, fabric::NodeIndex is) {
            return then[was].guid == now[is].guid && then[was].port_count == now[is].port_count;
        });
}

// What an earlier verdict on the same switches still proves, and which LIDs it says nothing about.
class Difference {
public:
    Difference(const JudgedTables& earlier, const fabric::Fabric& fabric,
               const fabric::ForwardingTables& tables)
        : earlier_(earlier), fabric_(fabric), waits_(fabric.ports().size()) {
        for (std::size_t position = 0; position < fabric.switches().size(); ++position) {
            const fabric::NodeIndex was = earlier.fabric.switches()[position];
            const fabric::NodeIndex is = fabric.switches()[position];
            compare_cables(was, is, entries_of(tables[is]));
            if (earlier.tables[was] != tables[is])
                compare_entries(entries_of(earlier.tables[was]), entries_of(tables[is]));
        }
    }

    CreditWaits take_waits() { return std::move(waits_); }

    std::vector<Lid> touched_lids() const {
        std::vector<Lid> lids;
        for (const Lid lid : IdRange<Lid>{1, is_touched_.size()}) {
            if (is_touched_[lid.value()] != 0 || place_of(fabric_, lid) != place_of(earlier_.fabric, lid))
                lids.push_back(lid);
        }
        return lids;
    }

private:
    using Entries = std::span<const PortNumber>;

    Entries entries_of(const std::shared_ptr<const fabric::ForwardingTable>& table) const {
        return table ? Entries{*table}.first(std::min(table->size(), is_touched_.size())) : Entries{};
    }

    static std::optional<fabric::PortId> place_of(const fabric::Fabric& fabric, Lid lid) {
        const std::optional<PortIndex> owner = fabric.find_end_port(lid);
        return owner ? std::optional{fabric.id_of(fabric[*owner].peer.value_or(*owner))} : std::nullopt;
    }

    void compare_cables(fabric::NodeIndex was, fabric::NodeIndex is, Entries entries) {
        for (const PortIndex port : fabric_.ports_of(is)) {
            const PortNumber number = fabric_[port].number;
            const PortIndex then = *earlier_.fabric.find_port(was, number);
            if (switch_beyond(fabric_, port) == switch_beyond(earlier_.fabric, then)) {
                waits_[port] = (*earlier_.verdict.waits)[then];
                continue;
            }
            for (std::size_t lid = 0; lid < entries.size(); ++lid)
                is_touched_[lid] |= static_cast<std::uint8_t>(entries[lid] == number);
        }
    }

    void compare_entries(Entries before, Entries after) {
        const std::size_t common = std::min(before.size(), after.size());
        for (std::size_t lid = 0; lid < common; ++lid)
            is_touched_[lid] |= static_cast<std::uint8_t>(before[lid] != after[lid]);
        std::fill_n(is_touched_.data() + common, std::max(before.size(), after.size()) - common, 1);
    }

    const JudgedTables& earlier_;
    const fabric::Fabric& fabric_;
    CreditWaits waits_;
    std::vector<std::uint8_t> is_touched_ = std::vector<std::uint8_t>(last_unicast_lid.value() + 1U);
};

Verdict check_lids(Checker blank, std::span<const Lid> lids, std::size_t switches) {
    const auto follow_share = [&](std::size_t first, std::size_t end) {
        Checker checker = blank;
        checker.follow(lids.subspan(first, end - first));
        return checker;
    };
    for (const Checker& share : in_shares(lids.size(), lids.size() * switches, follow_share))
        blank.add_findings(share);
    return std::move(blank).verdict();
}

}  // namespace

Verdict check(const fabric::Fabric& fabric, const fabric::ForwardingTables& tables) {
    Checker checker{fabric, tables};
    const std::vector<Lid> lids = checker.lids_in_use_or_routed();
    return check_lids(std::move(checker), lids, fabric.switches().size());
}

Verdict check_change(const JudgedTables& earlier, const fabric::Fabric& fabric,
                     const fabric::ForwardingTables& tables) {
    if (!earlier.verdict.is_sound() || !earlier.verdict.waits || !have_same_switches(earlier.fabric, fabric))
        return check(fabric, tables);
    Difference difference{earlier, fabric, tables};
    Checker checker{fabric, tables};
    checker.start_from(difference.take_waits());
    const Verdict verdict =
        check_lids(std::move(checker), difference.touched_lids(), fabric.switches().size());
    // The loop may run through waits that no route causes any more.
    return verdict.credit_loop.empty() ? verdict : check(fabric, tables);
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
