#include "admin/visibility.hpp"

#include <map>
#include <set>

#include "admin/health.hpp"
#include "base/text.hpp"
#include "fabric/names.hpp"
#include "fabric/packing.hpp"
#include "partition/grants.hpp"

namespace weft::admin {
namespace {

// By what the policy grants to these ports, for when their tables are not known.
health::FabricPtr granted_part(const health::FabricPtr& fabric, const fabric::PortList& ports,
                               const partition::Intent& intent, const history::OwnsKey& owns) {
    const partition::Grants grants = partition::resolve(intent, *fabric, ports);
    fabric::PKeyTables keys(fabric->ports().size(), {});
    for (const fabric::PortIndex port : ports) keys.set(port, fabric::PKeyTable{grants.ports[port].keys});
    const fabric::Snapshot granted{.fabric = fabric,
                                   .keys = std::make_shared<const fabric::PKeyTables>(std::move(keys))};
    return history::excerpt_of(granted, owns).fabric;
}

// A standby reads no tables.
SnapshotSource standbys_excerpt(const Call& call, const history::OwnsKey& owns) {
    return [latest = call.view.snapshot(), policy = call.control->policy(), owns] {
        const health::FabricPtr whole = packed(latest)->fabric;
        fabric::PortList ports;
        std::ranges::copy(whole->end_ports(), std::back_inserter(ports));
        const health::FabricPtr part = granted_part(whole, ports, policy->intent, owns);
        return std::make_shared<const fabric::Snapshot>(fabric::Snapshot{
            .fabric = part,
            .keys = std::make_shared<const fabric::PKeyTables>(part->ports().size(), fabric::PKeyTable{})});
    };
}

}  // namespace

history::OwnsKey tenants_keys(const api::Caller& caller) {
    if (caller.access != api::Access::tenant) return nullptr;
    return [keys = caller.keys().value_or(policy::KeyRanges{})](PKey key) { return keys.contains(key); };
}

SnapshotSource snapshot_source(const Call& call) {
    const history::OwnsKey owns = tenants_keys(call.caller);
    if (owns && call.control != nullptr && call.control->policy() &&
        call.view.status().subnet.role == sm::Role::standby)
        return standbys_excerpt(call, owns);
    return [latest = call.view.snapshot(), owns] {
        return owns ? std::make_shared<const fabric::Snapshot>(history::excerpt_of(*latest, owns))
                    : packed(latest);
    };
}

LostCablesSource lost_cables_source(const Call& call) {
    const history::OwnsKey owns = tenants_keys(call.caller);
    health::FabricPtr expected;
    if (owns && call.control != nullptr && call.control->policy())
        expected = call.control->health().and_then(&Health::check_cabling).value_or(CablingCheck{}).expected;
    if (!expected) return [] { return nullptr; };
    return [owns, expected, policy = call.control->policy(), latest = call.view.snapshot()] {
        fabric::PortList down;
        std::ranges::copy_if(expected->end_ports(), std::back_inserter(down), [&](fabric::PortIndex port) {
            const std::optional<fabric::PortIndex> now = latest->fabric->find_port(expected->id_of(port));
            return !expected->node_of(port).is_switch() && !(now && (*latest->fabric)[*now].peer);
        });
        return granted_part(expected, down, policy->intent, owns);
    };
}

// The groups of the settings may be named after other tenants.
history::CriteriaPtr visible_criteria(const Call& call) {
    history::CriteriaPtr all = call.view.criteria();
    if (!tenants_keys(call.caller)) return all;
    return std::make_shared<const history::Criteria>(history::Criteria{all->weights, all->thresholds});
}

ManagerStatus excerpt_of(const ManagerStatus& whole, const fabric::Fabric& excerpt,
                         const health::FabricPtr& lost, const history::OwnsKey& owns) {
    ManagerStatus status{
        .subnet = {.role = whole.subnet.role}, .started = whole.started, .fingerprint = whole.fingerprint};
    std::ranges::copy_if(whole.partitions, std::back_inserter(status.partitions),
                         [&](const PartitionSummary& partition) { return owns(partition.pkey); });
    if (status.partitions.empty() && whole.subnet.role != sm::Role::discovering)
        status.problems.push_back({"no_partition",
                                   "this token has no partition, or has lost it; ask for a new token",
                                   Problem::Severity::warning});
    // By the switch's end, since a tenant can give its host the name of another's.
    std::map<std::string, std::string> hosts;
    std::set<std::string> lost_leaves;
    for (const fabric::Fabric* part : {lost.get(), &excerpt}) {
        if (part == nullptr) continue;
        for (const fabric::PortIndex port : part->end_ports()) {
            const std::optional<fabric::PortIndex> peer = (*part)[port].peer;
            if (peer) hosts[port_label(*part, *peer)] = port_label(*part, port);
            if (peer && part == lost.get()) lost_leaves.insert(node_label(part->node_of(*peer)));
        }
    }
    for (const Problem& problem : whole.problems) {
        Problem own{.code = problem.code, .severity = problem.severity};
        std::vector<std::string> names;
        for (const Problem::Subject& subject : problem.subjects) {
            if (const auto host = hosts.find(subject.name); host != hosts.end()) {
                own.subjects.push_back({host->first, host->second});
                names.push_back(fmt::format("{} - {}", host->first, host->second));
            } else if (problem.code == "switch_missing" && lost_leaves.contains(subject.name)) {
                own.subjects.push_back(subject);
                names.push_back(subject.name);
            }
        }
        own.message = fmt::format("{}: {}", problem.code, listed(names));
        if (!names.empty()) status.problems.push_back(std::move(own));
    }
    return status;
}

}  // namespace weft::admin
