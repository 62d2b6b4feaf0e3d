#include "sm/takeover.hpp"

#include <algorithm>

#include "election/transitions.hpp"
#include "fabric/names.hpp"
#include "links/route_change.hpp"
#include "sm/program/activate.hpp"

namespace weft::sm {
namespace {

using election::PeerKind;
using election::SmRecord;
using election::Standing;

std::vector<LidChange> lid_changes(const fabric::Fabric& seen, const fabric::Fabric& planned) {
    std::vector<LidChange> changes;
    for (const fabric::PortIndex port : seen.end_ports()) {
        if (seen[port].lid != planned[port].lid || seen[port].lmc != planned[port].lmc)
            changes.push_back({port, planned[port].lid, planned[port].lmc});
    }
    return changes;
}

// A table that is not in use counts as an empty one, so that all its new routes count.
routing::Routes routes_held_in(const fabric::Snapshot& seen) {
    fabric::ForwardingTables tables = *seen.routes;
    for (const fabric::NodeIndex node : seen.fabric->switches()) {
        if (!tables[node]) tables[node] = std::make_shared<const fabric::ForwardingTable>();
    }
    return {seen.fabric, std::make_shared<const fabric::ForwardingTables>(std::move(tables))};
}

void count_port_changes(Takeover& takeover, const Plan& plan) {
    const fabric::Snapshot& seen = *takeover.survey.seen;
    const fabric::Fabric& fabric = *seen.fabric;
    for (const fabric::PortIndex port : fabric.ports().indices()) {
        if (partition::is_enforcing_port(fabric, port) &&
            (plan.keys.tables[port] != (*seen.keys)[port] || !fabric[port].enforces_partitions))
            ++takeover.switch_ports;
        const std::optional<fabric::PortIndex> peer = fabric[port].peer;
        if (peer && port < *peer && !(fabric[port].is_active() && fabric[*peer].is_active()))
            ++takeover.links_to_activate;
    }
}

void find_disrupted_ports(Takeover& takeover, const fabric::Fabric& planned) {
    const fabric::Snapshot& seen = *takeover.survey.seen;
    const fabric::Fabric& fabric = *seen.fabric;
    const auto report_those = [&](Problem kind, const auto& is_one) {
        std::vector<std::string> labels;
        for (const fabric::PortIndex port : fabric.end_ports()) {
            const auto& info = shown_info(seen, port);
            if (info && is_one(port, *info)) labels.push_back(port_label(fabric, port));
        }
        report(takeover.disruptions, std::move(kind), labels);
    };
    const auto is_running = [&](fabric::PortIndex port) {
        return !fabric.node_of(port).is_switch() && fabric[port].is_active();
    };
    report_those({"lids_change", "running ports lose LIDs, and the connections that use them; see sm.lmc"},
                 [&](fabric::PortIndex port, const wire::PortInfo& /*info*/) {
                     return is_running(port) &&
                            (planned[port].lid != fabric[port].lid || planned[port].lmc < fabric[port].lmc);
                 });
    report_those({"subnet_prefix_changes", "running ports get new GIDs; see sm.subnet_prefix"},
                 [&](fabric::PortIndex port, const wire::PortInfo& info) {
                     return is_running(port) && info.subnet_prefix != takeover.survey.settings.subnet_prefix;
                 });
    report_those({"sm_sl_changes", "running ports reach the SA on SL 0, and no longer on OpenSM's sm_sl"},
                 [&](fabric::PortIndex port, const wire::PortInfo& info) {
                     return is_running(port) && info.sm_service_level != 0;
                 });
    if (takeover.master && takeover.master->kind == PeerKind::peer)
        return;  // its keys are this manager's too
    report_those(
        {"m_keys_hidden", "ports hide their M_Keys, and cannot be configured until their leases end"},
        [](fabric::PortIndex /*port*/, const wire::PortInfo& info) {
            return info.m_key_protection >= hidden_m_key;
        });
}

void foresee_election(Takeover& takeover, bool has_tenants) {
    const Survey& survey = takeover.survey;
    const fabric::Fabric& fabric = *survey.seen->fabric;
    const Lid named = shown_info(*survey.seen, *fabric.manager_port()).value_or(wire::PortInfo{}).sm_lid;
    const auto master = std::ranges::find_if(survey.others, [&](const SmRecord& other) {
        // Any host can say that it is master.
        if (other.standing == Standing::unlisted)
            return fabric.find_end_port(other.guid) == fabric.find_end_port(named);
        return other.is_master() && other.presence == election::Presence::answering;
    });
    if (master == survey.others.end()) return;
    takeover.master = *master;
    takeover.would_stand_by = master->standing == Standing::other_key ||
                              (master->standing == Standing::unlisted && has_tenants) ||
                              (master->standing == Standing::accepted &&
                               !(survey.settings.fail_back && outranks(survey.self, *master)));
    if (master->standing == Standing::unlisted)
        takeover.disruptions.push_back(
            {"master_unlisted",
             has_tenants ? "sm.managers lacks the master, so this manager would never be given the fabric"
                         : "sm.managers lacks the master, so there would be two"});
    if (master->standing == Standing::other_key)
        takeover.disruptions.push_back(
            {"other_sm_key", "the master has another sm_key, and would not hand over"});
}

}  // namespace

const std::optional<wire::PortInfo>& shown_info(const fabric::Snapshot& seen, fabric::PortIndex port) {
    const fabric::Port& found = (*seen.fabric)[port];
    return (*seen.attributes)[found.node]->ports[found.number.value()].info;
}

Takeover foresee_takeover(Survey survey, const partition::Intent& intent, fabric::LinkHolds holds) {
    const std::shared_ptr<const fabric::Snapshot> seen = survey.seen;
    const Orders orders{.lmc = static_cast<std::uint8_t>(survey.settings.lmc),
                        .holds = std::move(holds),
                        .stuck_cables = stuck_cables_in(*seen->fabric)};
    const Plan plan = make_plan(
        {seen, std::make_shared<const partition::Intent>(intent), survey.assignments, orders}, nullptr);

    Takeover takeover{.survey = std::move(survey),
                      .lids = lid_changes(*seen->fabric, *plan.fabric),
                      .routes = links::route_change(routes_held_in(*seen), plan.routes),
                      .lanes = plan.lanes,
                      .problems = plan.problems};
    foresee_election(takeover, plan.has_tenants());
    count_port_changes(takeover, plan);
    find_disrupted_ports(takeover, *plan.fabric);
    std::ranges::move(vendor_problems(takeover.survey.vendor_features, *seen->fabric),
                      std::back_inserter(takeover.disruptions));
    if (!takeover.survey.has_all_vendor_features)
        takeover.disruptions.push_back(
            {"vendor_features_unread",
             "not all devices have been asked yet whether they use NVIDIA's features; run this again"});
    report(takeover.not_compared,
           {"vendor_features", "these devices did not say whether they use NVIDIA's features"},
           takeover.survey.silent_on_vendor_features, [&](Guid node) {
               const std::optional<fabric::NodeIndex> found = seen->fabric->find_node(node);
               return found ? node_label((*seen->fabric)[*found]) : to_string(node);
           });
    return takeover;
}

}  // namespace weft::sm
