#include "routing/check.hpp"

#include <algorithm>
#include <bitset>
#include <map>
#include <set>
#include <span>

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "fabric/changes.hpp"
#include "fabric/names.hpp"

namespace weft::routing {
using fabric::PortIndex;

struct CheckerNotes {
    // For each switch port, the switch at the cable's far end, as a position in Fabric::switches().
    std::shared_ptr<const fabric::PerPort<std::uint32_t>> beyond;
    // The exits of that switch which packets from the port may wait for: all that the tables cause, or more.
    Paged<PortIndex, std::bitset<256>> waits;
};

namespace {

constexpr std::uint32_t nowhere = ~0U;

std::shared_ptr<const fabric::PerPort<std::uint32_t>> switches_beyond(const fabric::Fabric& fabric) {
    fabric::PerNode<std::uint32_t> positions(fabric.nodes().size(), nowhere);
    std::uint32_t next = 0;
    for (const fabric::NodeIndex node : fabric.switches()) positions[node] = next++;
    fabric::PerPort<std::uint32_t> beyond(fabric.ports().size(), nowhere);
    for (const PortIndex port : fabric.ports().indices()) {
        if (const auto peer = fabric[port].peer) beyond[port] = positions[fabric[*peer].node];
    }
    return std::make_shared<const fabric::PerPort<std::uint32_t>>(std::move(beyond));
}

class Checker {
public:
    // The waits that it starts with are known to close no loop.
    Checker(const fabric::Fabric& fabric, const fabric::ForwardingTables& tables, CheckerNotes notes)
        : fabric_(fabric),
          notes_(std::move(notes)),
          beyond_(*notes_.beyond),
          hops_(fabric.switches().size()) {
        notes_.waits.grow(beyond_.size());
        stops_.reserve(hops_.size());
        for (const fabric::NodeIndex node : fabric.switches()) {
            Stop& stop = stops_.emplace_back(Stop{fabric[node].first_port, fabric[node].port_count});
            if (tables[node]) stop.table = *tables[node];
            longest_table_ = std::max(longest_table_, stop.table.size());
        }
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

    void follow(std::span<const Lid> lids) {
        for (const Lid lid : lids) {
            for (std::uint32_t at = 0; at < stops_.size(); ++at) hops_[at] = hop_at(at, lid);
            for (const Hop& hop : hops_) {
                if (hop.next != nowhere) note_wait(hop, hops_[hop.next]);
            }
            if (const std::optional<PortIndex> owner = fabric_.find_end_port(lid))
                count_missing(lid, *owner, verdict_);
        }
    }

    // Enough if every route arrived before these exits changed, since any route that is new takes one of
    // them. False if one does not arrive now.
    bool follow_from(Lid lid, std::span<const std::uint32_t> changed) {
        const std::optional<PortIndex> owner = fabric_.find_end_port(lid);
        if (!owner) return false;
        return std::ranges::all_of(changed, [&](std::uint32_t start) {
            Hop hop = hop_at(start, lid);
            for (const std::uint32_t neighbour : neighbours_of(start)) {
                if (neighbour != nowhere && hop_at(neighbour, lid).next == start)
                    note_wait(hop_at(neighbour, lid), hop);
            }
            for (std::size_t hops = 0; hop.next != nowhere && hops < stops_.size(); ++hops) {
                const Hop next = hop_at(hop.next, lid);
                note_wait(hop, next);
                hop = next;
            }
            return hop.next == nowhere && hop.outcome != Outcome::lost && hop.port == last_port_to(*owner);
        });
    }

    // Of one that has followed higher LIDs.
    void add_findings(const Checker& other) {
        verdict_.missing_routes += other.verdict_.missing_routes;
        if (!verdict_.first_missing) verdict_.first_missing = other.verdict_.first_missing;
        for (const PortIndex port : differences(notes_.waits, other.notes_.waits)) {
            has_new_waits_ = has_new_waits_ || (other.notes_.waits[port] & ~notes_.waits[port]).any();
            notes_.waits.edit(port) |= other.notes_.waits[port];
        }
    }

    Verdict verdict() && {
        if (has_new_waits_) verdict_.credit_loop = find_credit_loop();
        verdict_.notes = std::make_shared<const CheckerNotes>(std::move(notes_));
        return std::move(verdict_);
    }

private:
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

    Hop hop_at(std::uint32_t at, Lid lid) const {
        const Stop& stop = stops_[at];
        const PortNumber exit = lid.value() < stop.table.size() ? stop.table[lid.value()] : wire::no_route;
        if (exit == wire::no_route || exit.value() > stop.port_count) return {.outcome = Outcome::lost};
        const PortIndex port = stop.port(exit.value());
        return {.port = port, .next = beyond_[port], .exit = exit};
    }

    std::span<const std::uint32_t> neighbours_of(std::uint32_t at) const {
        return std::span{beyond_}.subspan(stops_[at].port0.value(), stops_[at].port_count + 1U);
    }

    std::optional<PortIndex> last_port_to(PortIndex owner) const {
        return fabric_.node_of(owner).is_switch() ? owner : fabric_[owner].peer;
    }

    void note_wait(const Hop& hop, const Hop& next) {
        if (next.next == nowhere || notes_.waits[hop.port][next.exit.value()]) return;
        notes_.waits.edit(hop.port)[next.exit.value()] = true;
        has_new_waits_ = true;
    }

    void count_missing(Lid lid, PortIndex owner, Verdict& verdict) {
        const std::optional<PortIndex> last_port = last_port_to(owner);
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
        fabric::PerPort<Mark> marks(notes_.waits.size(), Mark::unseen);
        fabric::PerPort<std::uint16_t> exits_tried(notes_.waits.size());
        std::vector<PortIndex> path;
        for (const PortIndex start : notes_.waits.indices()) {
            if (marks[start] == Mark::unseen && notes_.waits[start].any()) path.push_back(start);
            while (!path.empty()) {
                const PortIndex port = path.back();
                const Stop& stop = stops_[beyond_[port]];
                const std::size_t exit = ++exits_tried[port];
                marks[port] = exit > stop.port_count ? Mark::cleared : Mark::on_path;
                if (marks[port] == Mark::cleared) {
                    path.pop_back();
                } else if (notes_.waits[port][exit]) {
                    const PortIndex next = stop.port(exit);
                    if (marks[next] == Mark::on_path) return {std::ranges::find(path, next), path.end()};
                    if (marks[next] == Mark::unseen && notes_.waits[next].any()) path.push_back(next);
                }
            }
        }
        return {};
    }

    const fabric::Fabric& fabric_;
    CheckerNotes notes_;
    const fabric::PerPort<std::uint32_t>& beyond_;
    std::vector<Stop> stops_;
    std::size_t longest_table_ = 0;
    bool has_new_waits_ = false;
    std::vector<Hop> hops_;
    Verdict verdict_;
};

// What an earlier verdict still proves, and which LIDs it says nothing about.
class Difference {
public:
    Difference(const JudgedTables& earlier, const fabric::FabricDelta& delta, const fabric::Fabric& fabric,
               const fabric::ForwardingTables& tables)
        : earlier_(earlier), fabric_(fabric), notes_(*earlier.verdict.notes) {
        if (delta.changes_trunks) notes_.beyond = switches_beyond(fabric);
        const fabric::ForwardingTable none;
        const auto entries_of = [&](const auto& table) -> const fabric::ForwardingTable& {
            return table ? *table : none;
        };
        for (std::uint32_t at = 0; at < fabric.switches().size(); ++at) {
            const fabric::NodeIndex node = fabric.switches()[at];
            if (earlier.tables[node] == tables[node]) continue;
            for (const Lid lid :
                 fabric::lids_that_differ(entries_of(earlier.tables[node]), entries_of(tables[node])))
                changed_exits_[lid].push_back(at);
        }
        for (const PortIndex port : delta.ports) {
            compare_owners(port);
            if (fabric.node_of(port).is_switch()) compare_cable(port, entries_of(tables[fabric[port].node]));
        }
    }

    const CheckerNotes& notes() const { return notes_; }

    // Those that must be followed from every switch. The others are followed here, from where they changed.
    std::vector<Lid> lids_left_by(Checker& checker) && {
        // The neighbours of one switch cost about as much as this many switches of a whole walk.
        constexpr std::size_t cost_of_a_start = 16;
        for (const auto& [lid, changed] : changed_exits_) {
            if (whole_lids_.contains(lid)) continue;
            if (changed.size() > 1 + (fabric_.switches().size() / cost_of_a_start) ||
                !checker.follow_from(lid, changed))
                whole_lids_.insert(lid);
        }
        whole_lids_.erase(Lid{});
        return {whole_lids_.begin(), whole_lids_.end()};
    }

private:
    static std::optional<PortIndex> place_of(const fabric::Fabric& fabric, Lid lid) {
        const std::optional<PortIndex> owner = fabric.find_end_port(lid);
        return owner ? std::optional{fabric[*owner].peer.value_or(*owner)} : std::nullopt;
    }

    static std::optional<PortIndex> switch_beyond(const fabric::Fabric& fabric, PortIndex port) {
        const std::optional<PortIndex> peer = fabric[port].peer;
        return peer && fabric.node_of(*peer).is_switch() ? peer : std::nullopt;
    }

    void compare_owners(PortIndex index) {
        for (const fabric::Port* port : {&earlier_.fabric.ports().at_or_blank(index), &fabric_[index]}) {
            for (const Lid lid :
                 IdRange<Lid>{port->lid.value(), port->lid.value() + (1U << (port->lmc & 7U))}) {
                if (is_unicast(lid) && place_of(fabric_, lid) != place_of(earlier_.fabric, lid))
                    whole_lids_.insert(lid);
            }
        }
    }

    void compare_cable(PortIndex port, const fabric::ForwardingTable& entries) {
        if (switch_beyond(fabric_, port) == switch_beyond(earlier_.fabric, port)) return;
        notes_.waits.set(port, {});
        for (std::size_t lid = 0; lid < std::min<std::size_t>(entries.size(), last_unicast_lid.value() + 1U);
             ++lid) {
            if (entries[lid] == fabric_[port].number) whole_lids_.emplace(lid);
        }
    }

    const JudgedTables& earlier_;
    const fabric::Fabric& fabric_;
    CheckerNotes notes_;
    std::map<Lid, std::vector<std::uint32_t>> changed_exits_;  // positions in Fabric::switches()
    std::set<Lid> whole_lids_;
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
    Checker checker{fabric, tables, {switches_beyond(fabric)}};
    const std::vector<Lid> lids = checker.lids_in_use_or_routed();
    return check_lids(std::move(checker), lids, fabric.switches().size());
}

Verdict check_change(const JudgedTables& earlier, const fabric::Fabric& fabric,
                     const fabric::ForwardingTables& tables) {
    const std::optional<fabric::FabricDelta> delta = delta_between(earlier.fabric, fabric);
    if (!delta || !earlier.verdict.is_sound() || !earlier.verdict.notes) return check(fabric, tables);

    Difference difference{earlier, *delta, fabric, tables};
    Checker checker{fabric, tables, difference.notes()};
    const std::vector<Lid> lids = std::move(difference).lids_left_by(checker);
    const Verdict verdict = check_lids(std::move(checker), lids, fabric.switches().size());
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
