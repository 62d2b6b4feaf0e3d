#include "tenancy/takeover.hpp"

#include <algorithm>

#include "config/partition_lookup.hpp"
#include "partition/adoption.hpp"
#include "tenancy/archive.hpp"
#include "tenancy/outcome.hpp"

namespace weft::tenancy {
namespace {

// The steps of a PolicyKeeper's start, with nothing stored.
Result<PolicyPtr> first_policy(const ReadFiles& files, Situation situation, Remembered remembered) {
    const fabric::Fabric& fabric = *situation.seen->fabric;
    Pins& pins = remembered.pins;
    const config::Policy stored =
        remembered.revision ? put_in_force(*remembered.revision, {}, pins)->intent.policy : config::Policy{};
    update(pins, pin_newcomers(fabric, pins, stored));
    const partition::HostDirectory hosts = directory_of(fabric, pins, *situation.given_names);
    if (remembered.revision) situation.in_force = put_in_force(*remembered.revision, hosts, pins);
    situation.pins = std::make_shared<const Pins>(pins);
    situation.superseded_files = remembered.superseded_files;
    situation.is_start = true;

    PolicyPtr policy = WEFT_TRY(propose(files, situation)).policy;
    if (policy->revision.number > 0 || !partition::holds_tenants_keys(*situation.seen)) return policy;
    return put_in_force({.origin = Origin::adopted, .base = partition::policy_of_tables(*situation.seen)},
                        hosts, pins);
}

// Tables carry no names, so a key that is lost goes by the name that the new policy has for it.
void name_lost_keys(Outcome& outcome, const config::Policy& policy) {
    for (PortChange& port : outcome.ports) {
        for (KeyChange& lost : port.lost) {
            if (const config::Partition* found = partition_with_key(policy, lost.key))
                lost.partition = found->name;
        }
    }
}

bool loses_a_membership(const PortChange& port) {
    return std::ranges::any_of(port.lost, [&](const KeyChange& lost) {
        return std::ranges::count(port.gained, lost.key.as_full(), &KeyChange::key) == 0;
    });
}

// The manager's own port has to become a full member of the default partition.
bool gains_a_membership(const PortChange& port, bool is_managers) {
    return std::ranges::any_of(port.gained, [&](const KeyChange& gained) {
        if (is_managers && gained.key.base() == default_partition) return false;
        return std::ranges::count(port.lost, gained.key.as_full(), &KeyChange::key) == 0;
    });
}

void find_disrupted_members(TakeoverPlan& plan, const fabric::Fabric& fabric) {
    std::vector<std::string> losing;
    std::vector<std::string> gaining;
    std::vector<std::string> moving;
    for (const PortChange& port : plan.policy.ports) {
        const fabric::PortIndex index = *fabric.find_end_port(port.guid);
        if (!fabric[index].is_active()) continue;
        if (loses_a_membership(port)) losing.push_back(port.name);
        if (gains_a_membership(port, index == fabric.manager_port())) gaining.push_back(port.name);
        if (!port.moved.empty()) moving.push_back(port.name);
    }
    report(plan.fabric.disruptions, {"keys_lost", "running ports lose memberships"}, losing);
    report(plan.fabric.disruptions, {"keys_gained", "running ports gain memberships"}, gaining);
    report(plan.fabric.disruptions, {"keys_move", "keys of running ports move to another index"}, moving);
}

}  // namespace

Result<Remembered> recall(store::StateStore& store) {
    Remembered remembered;
    update(remembered.pins, WEFT_TRY(store.load_pins()));
    remembered.revision = WEFT_TRY(load_revision(store, 0));
    remembered.superseded_files = WEFT_TRY(store.load_provenance()).superseded_files;
    remembered.holds = WEFT_TRY(store.load_link_holds());
    return remembered;
}

Result<TakeoverPlan> plan_takeover(const ReadFiles& files, Situation situation, Remembered remembered,
                                   sm::Survey survey) {
    const std::shared_ptr<const fabric::Snapshot> seen = situation.seen = survey.seen;
    situation.memory = survey.memory;
    fabric::LinkHolds holds = std::exchange(remembered.holds, {});
    const PolicyPtr policy = WEFT_TRY(first_policy(files, std::move(situation), std::move(remembered)));

    TakeoverPlan plan{.policy = WEFT_TRY(compare(nullptr, policy->intent, *seen, survey.memory->key_pasts))};
    plan.policy.summary = "take the fabric over";
    plan.policy.revision = policy->revision.number;
    name_lost_keys(plan.policy, policy->intent.policy);
    plan.fabric = sm::foresee_takeover(std::move(survey), policy->intent, std::move(holds));
    std::ranges::move(name_problems(*seen->fabric, policy->intent), std::back_inserter(plan.fabric.problems));
    find_disrupted_members(plan, *seen->fabric);
    if (policy->revision.origin == Origin::adopted) {
        plan.fabric.disruptions.push_back(
            {"policy_adopted", "no policy is given, so ports keep their keys, but no partition has IPoIB"});
    }
    if (!seen->has_all_keys)
        plan.fabric.disruptions.push_back(
            {"silent_node", "some ports did not answer, so the plan is not whole"});
    return plan;
}

}  // namespace weft::tenancy
