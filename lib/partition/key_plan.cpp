#include "partition/key_plan.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "fabric/names.hpp"
#include "partition/layout.hpp"

namespace weft::partition {
namespace {

using fabric::Fabric;

using fabric::PKeyTable;
using fabric::PortIndex;

std::optional<PortIndex> enforcing_port_of(const Fabric& fabric, PortIndex end_port) {
    const std::optional<PortIndex> peer = fabric[end_port].peer;
    return peer && is_enforcing_port(fabric, *peer) ? peer : std::nullopt;
}

// Of an end port and its switch port, the one with the smaller table.
PortIndex bottleneck_of(const Fabric& fabric, PortIndex end_port) {
    const std::optional<PortIndex> switch_port = enforcing_port_of(fabric, end_port);
    return switch_port && fabric[*switch_port].pkey_capacity < fabric[end_port].pkey_capacity ? *switch_port
                                                                                              : end_port;
}

std::optional<std::string> describe_overflow(const Fabric& fabric, PortIndex port, const Grant& grant) {
    const PortIndex bottleneck = bottleneck_of(fabric, port);
    // A port with no table is in the default partition.
    const std::size_t room = std::max<std::size_t>(fabric[bottleneck].pkey_capacity, 1);
    if (grant.keys.size() <= room) return std::nullopt;
    return fmt::format("{} ({}) needs {} keys, but {} holds {}", port_label(fabric, port), fabric[port].guid,
                       grant.keys.size(),
                       bottleneck == port ? "its table" : "its switch port " + port_label(fabric, bottleneck),
                       room);
}

std::optional<std::string> describe_rival_claims(const Fabric& fabric, PortIndex port, const Grant& grant) {
    if (grant.index0_claims.size() < 2) return std::nullopt;
    return fmt::format("{} ({}) is in partitions {} and {}, which both claim index 0",
                       port_label(fabric, port), fabric[port].guid, grant.index0_claims[0].base(),
                       grant.index0_claims[1].base());
}

// Of rival claims, the one that is there already stays.
std::optional<PKey> claim_on_index0(const Grant& grant, const PKeyTable& held) {
    if (grant.index0_claims.empty()) return std::nullopt;
    const auto in_place = std::ranges::find(grant.index0_claims, held.at(0).base(), &PKey::base);
    return in_place != grant.index0_claims.end() ? *in_place : grant.index0_claims.front();
}

// The default key comes first, as the port cannot be managed without it; then those in use.
std::vector<PKey> keys_that_fit(const Grant& grant, const PKeyTable& held, std::size_t room) {
    std::vector<PKey> keys = grant.keys;
    if (keys.size() <= room) return keys;
    const std::optional<PKey> claim = claim_on_index0(grant, held);
    std::ranges::stable_sort(keys, {}, [&](PKey key) {
        return std::tuple{key.base() != default_partition, !held.key_for(key), key != claim};
    });
    keys.resize(room);
    return keys;
}

class KeyPlanner {
public:
    KeyPlanner(const Fabric& fabric, const fabric::PKeyTables& held, const PKeyIndexHistory& index_history,
               PlannedTables earlier)
        : fabric_(fabric), held_(held), index_history_(index_history), plan_{std::move(earlier)} {
        plan_.tables.grow(fabric.ports().size());
    }

    void forget(PortIndex port) { plan_.tables.set(port, std::nullopt); }

    void plan_end_port(PortIndex port, const Grant& grant) {
        const std::size_t room =
            std::max<std::size_t>(fabric_[bottleneck_of(fabric_, port)].pkey_capacity, 1);
        const std::vector<PKey> keys = keys_that_fit(grant, held_[port], room);
        if (const auto switch_port = enforcing_port_of(fabric_, port))
            plan_enforcing_port(*switch_port, keys);
        if (fabric_[port].pkey_capacity == 0) return;

        const auto found = index_history_.find(fabric_[port].guid);
        const TableState state{held_[port], found == index_history_.end() ? no_last_keys_ : found->second,
                               fabric_[port].pkey_capacity};
        const PKeyTable& table =
            plan_.tables.edit(port).emplace(lay_out(keys, claim_on_index0(grant, held_[port]), state));
        PKeyTable last_keys = last_keys_after(state, table);
        const bool is_plain = last_keys.entries().size() <= 1 && last_keys.at(0).base() == default_partition;
        if (last_keys != state.last_keys && !(is_plain && found == index_history_.end())) {
            plan_.changed_index_history[fabric_[port].guid] = std::move(last_keys);
        }
    }

    void plan_enforcing_port(PortIndex port, std::span<const PKey> keys) {
        plan_.tables.edit(port) =
            lay_out(keys, std::nullopt, {held_[port], no_last_keys_, fabric_[port].pkey_capacity});
    }

    KeyPlan take() && { return std::move(plan_); }

private:
    const Fabric& fabric_;
    const fabric::PKeyTables& held_;
    const PKeyIndexHistory& index_history_;
    const PKeyTable no_last_keys_;
    KeyPlan plan_;
};

void find_problems(const Fabric& fabric, const Grants& grants, KeyPlan& plan) {
    std::vector<std::string> full_hosts;
    std::vector<std::string> full_switches;
    std::vector<std::string> rivals;
    std::vector<std::string> outsiders;
    for (const PortIndex port : grants.end_ports) {
        const Grant& grant = grants.ports[port];
        const std::optional<std::string> overflow = describe_overflow(fabric, port, grant);
        const std::optional<std::string> claims = describe_rival_claims(fabric, port, grant);
        const bool is_outsider = grant.keys.empty() || grant.keys.back().base() != default_partition;
        if (overflow) (fabric.node_of(port).is_switch() ? full_switches : full_hosts).push_back(*overflow);
        if (claims) rivals.push_back(*claims);
        if (is_outsider) outsiders.push_back(port_label(fabric, port));
        if (overflow || claims || is_outsider || grants.in_two_exclusive.contains(port))
            plan.ports_with_problems.push_back(port);
    }
    std::vector<std::string> in_two;
    in_two.reserve(grants.in_two_exclusive.size());
    for (const auto& [port, partitions] : grants.in_two_exclusive)
        in_two.push_back(fmt::format("{} ({})", port_label(fabric, port), fmt::join(partitions, " and ")));
    std::vector<Problem>& problems = plan.problems;
    using enum Problem::Severity;
    report(problems, {"pkey_table_full", "some ports got fewer keys than the policy grants", error},
           full_hosts);
    report(problems,
           {"exclusive_conflict",
            "ports that several exclusive partitions select get none of them, until `weftctl partition move` "
            "or the files choose one",
            error},
           in_two);
    report(problems, {"index0_conflict", "only one key can sit at index 0", error}, rivals);
    report(problems, {"switch_pkey_table_full", "some switches' management ports got fewer keys", warning},
           full_switches);
    report(problems,
           {"outside_default_partition",
            "ports that are not in the default partition cannot reach the manager, nor it their counters",
            warning},
           outsiders);
}

bool asks_for_more(const std::vector<PKey>& wanted, const std::vector<PKey>& running) {
    return wanted.size() > running.size() || std::ranges::any_of(wanted, [&](PKey key) {
               return std::ranges::find(running, key.base(), &PKey::base) == running.end();
           });
}

}  // namespace

bool is_enforcing_port(const Fabric& fabric, PortIndex port) {
    const fabric::Port& candidate = fabric[port];
    return fabric.node_of(port).is_switch() && !candidate.is_end_port() && candidate.is_up() &&
           candidate.pkey_capacity > 0 && !(candidate.peer && fabric.node_of(*candidate.peer).is_switch());
}

KeyPlan plan_keys(const Fabric& fabric, const Grants& grants, const fabric::PKeyTables& held,
                  const PKeyIndexHistory& index_history, PlannedTables earlier) {
    KeyPlanner planner{fabric, held, index_history, std::move(earlier)};
    for (const PortIndex port : grants.scope) planner.forget(port);
    for (const PortIndex port : grants.scope) {
        if (fabric[port].is_end_port()) {
            planner.plan_end_port(port, grants.ports[port]);
        } else if (!fabric[port].peer && is_enforcing_port(fabric, port) &&
                   !(grants.leaves_strangers_alone && fabric[port].is_active())) {
            planner.plan_enforcing_port(
                port, keys_that_fit(grants.stranger, held[port], fabric[port].pkey_capacity));
        }
    }
    KeyPlan plan = std::move(planner).take();
    find_problems(fabric, grants, plan);
    return plan;
}

Result<> check_fit(const Fabric& fabric, const Grants& wanted, const Grants* running) {
    const Grant nothing;
    std::vector<std::string> violations;
    for (const PortIndex port : wanted.end_ports) {
        // A switch's own port carries no tenant's traffic, and its table is tiny: `all` must not fail on it.
        if (fabric.node_of(port).is_switch()) continue;
        const Grant& grant = wanted.ports[port];
        const Grant& before = running != nullptr ? running->ports[port] : nothing;
        if (auto overflow = describe_overflow(fabric, port, grant);
            overflow && asks_for_more(grant.keys, before.keys)) {
            violations.push_back(*std::move(overflow));
        } else if (auto claims = describe_rival_claims(fabric, port, grant);
                   claims && asks_for_more(grant.index0_claims, before.index0_claims)) {
            violations.push_back(*std::move(claims));
        }
    }
    if (violations.empty()) return {};
    return fail(
        ErrorCode::conflict, "the policy does not fit the fabric: {}{}", violations.front(),
        violations.size() > 1 ? fmt::format(" (and {})", counted(violations.size() - 1, "more port")) : "");
}

}  // namespace weft::partition
