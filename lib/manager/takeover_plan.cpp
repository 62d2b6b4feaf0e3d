#include "manager/takeover_plan.hpp"

#include <algorithm>

#include "config/partition_lookup.hpp"
#include "manager/policy_service.hpp"
#include "policy/host_problems.hpp"
#include "policy/outcome.hpp"

namespace weft::manager {
namespace {

using admin::TakeoverPlan;
using policy::KeyChange;
using policy::Outcome;
using policy::PortChange;

// The steps of a manager's start, with nothing stored.
Result<policy::PolicyPtr> first_policy(const policy::ReadFiles& given, const StartingPoint& start,
                                       const sm::Survey& survey) {
    const FilesPtr files = given.instead ? nullptr : WEFT_TRY(read_policy_files(start.sources));
    const policy::Situation situation{
        .revision = start.state->revision,
        .cards = start.state->cards,
        .given_names = start.given_names,
        .seen = survey.seen,
        .pkey_index_history = {survey.assignments, &survey.assignments->pkey_index_history},
        .files = files ? files->policy : given.instead,
        .known_files = files ? start.known_files.policy : std::nullopt};
    const PolicyPreview preview = preview_of(
        situation, nullptr, true, !files || count_at_start(*files, *start.state, start.known_files));
    if (preview.of_files && !*preview.of_files) return fail(preview.of_files->error());
    return preview.own();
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

Result<TakeoverPlan> plan_takeover(const policy::ReadFiles& files, const StartingPoint& start,
                                   sm::Survey survey) {
    const sm::SnapshotPtr seen = survey.seen;
    policy::PolicyPtr policy = WEFT_TRY(first_policy(files, start, survey));
    const bool has_tenants_keys =
        partition::shows_key(*seen, [](PKey key) { return key.base() != default_partition; });
    const bool keeps_keys = has_tenants_keys && policy->revision.number == 0;
    if (keeps_keys)
        policy = policy::put_in_force({.base = partition::policy_of_tables(*seen)}, policy->hosts);

    TakeoverPlan plan{
        .policy = WEFT_TRY(policy::compare(nullptr, *policy, *seen, survey.assignments->pkey_index_history))};
    plan.first_policy = policy;
    plan.policy.summary = "take the fabric over";
    plan.policy.revision = policy->revision.number;
    name_lost_keys(plan.policy, policy->intent.policy);
    plan.fabric = sm::foresee_takeover(std::move(survey), policy->intent, start.state->holds);
    std::ranges::move(host_problems(*seen->fabric, *policy), std::back_inserter(plan.fabric.problems));
    find_disrupted_members(plan, *seen->fabric);
    if (keeps_keys) {
        plan.fabric.disruptions.push_back(
            {"policy_adopted",
             "no policy is given, so ports keep their keys, and Weft holds until `weftctl accept ports`"});
    } else if (has_tenants_keys && std::ranges::count_if(plan.fabric.disruptions, [](const Problem& one) {
                                       return one.code == "keys_lost" || one.code == "keys_gained";
                                   }) > 0) {
        plan.policy.notes.emplace_back(
            "ports hold tenants' keys, so Weft would keep those until `weftctl accept files`");
    }
    if (!seen->has_all_keys)
        plan.fabric.disruptions.push_back(
            {"silent_node", "some ports did not answer, so the plan is not whole"});
    return plan;
}

}  // namespace weft::manager
