#include "admin/changes.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "admin/describe.hpp"
#include "admin/host_list.hpp"
#include "base/text.hpp"

namespace weft::admin {
namespace {

api::KeyChange describe_key_change(const policy::KeyChange& change) {
    return {change.partition, change.key, describe_membership(change.key)};
}

api::PortChange describe_port_change(const policy::PortChange& port) {
    return {.name = port.name,
            .guid = port.guid,
            .host = unless_empty(port.host),
            .gained = list_of(port.gained, describe_key_change),
            .lost = list_of(port.lost, describe_key_change),
            .moved = list_of(port.moved, describe_key_change)};
}

// One entry for each key that ports lose, gain or move.
std::vector<api::ChangeGroup> describe_change_groups(const std::vector<policy::PortChange>& ports) {
    using List = std::vector<policy::KeyChange> policy::PortChange::*;
    constexpr std::array<std::pair<const char*, List>, 3> kinds{{{"lost", &policy::PortChange::lost},
                                                                 {"gained", &policy::PortChange::gained},
                                                                 {"moved", &policy::PortChange::moved}}};
    std::vector<api::ChangeGroup> groups;
    for (const auto& [kind, list] : kinds) {
        std::map<std::pair<PKey, PKey>, std::pair<policy::KeyChange, HostList>> by_key;
        for (const policy::PortChange& port : ports) {
            for (const policy::KeyChange& key : port.*list) {
                auto& [first, hosts] = by_key[{key.key.base(), key.key}];
                first = key;
                hosts.add({port.guid, port.name, port.host, port.ports_of_host});
            }
        }
        for (const auto& [key, group] : by_key)
            groups.push_back({describe_key_change(group.first), kind, group.second.describe()});
    }
    return groups;
}

api::LeftOutCard describe_left_out(const policy::LeftOut& card) {
    return {.host = card.host,
            .name = card.name,
            .guid = card.guid,
            .reason = card.reason,
            .remedy = card.remedy};
}

}  // namespace

Result<policy::PolicyPtr> policy_in_force(const Control& control) {
    if (policy::PolicyPtr policy = control.policy()) return policy;
    return fail(ErrorCode::unavailable, "no policy is in force; weftctl status says why");
}

Result<policy::Requester> requester_of(const Call& call, api::DryRun mode) {
    policy::Requester requester{.name = call.caller.name, .keys = call.caller.keys()};
    const std::optional<std::string> if_match = call.http.header("if-match");
    if (!if_match || trim(*if_match) == "*") return requester;
    requester.if_revision.emplace();
    for (const std::string_view part : split(*if_match, ',')) {
        std::string_view tag = trim(part);
        if (tag.size() >= 2 && tag.starts_with('"') && tag.ends_with('"'))
            tag = tag.substr(1, tag.size() - 2);
        // Any other tag, a weak one too, is one that Weft never gave, and so matches nothing.
        if (const std::optional<std::uint64_t> revision = parse_digits(tag, 10))
            requester.if_revision->insert(*revision);
    }
    // A real change is checked when its turn comes.
    if (mode.dry_run) WEFT_TRY(requester.check(WEFT_TRY(policy_in_force(*call.control))->revision.number));
    return requester;
}

std::shared_ptr<const policy::Hosts> known_hosts(const Call& call) {
    const policy::PolicyPtr policy = call.control != nullptr ? call.control->policy() : nullptr;
    return policy ? policy->hosts : std::make_shared<const policy::Hosts>();
}

ChangeReply answer_change(const Call& call, api::DryRun mode, Result<policy::Change> change) {
    if (!change) co_return fail(change.error());
    const Result<policy::Requester> requester = requester_of(call, mode);
    if (!requester) co_return fail(requester.error());
    const bool reads_files = std::holds_alternative<policy::ReadFiles>(*change);
    Later<policy::Outcome> task = mode.dry_run ? call.control->preview_policy(*std::move(change), *requester)
                                               : call.control->change_policy(*std::move(change), *requester);
    Result<policy::Outcome> outcome = co_await task;
    if (!outcome) co_return fail(reads_files ? as_file_error(outcome.error()) : outcome.error());
    co_return [done = *std::move(outcome), mode] { return describe_outcome(done, mode.dry_run); };
}

api::ChangeReport describe_outcome(const policy::Outcome& outcome, bool dry_run) {
    std::vector<policy::PortChange> ports = outcome.ports;
    std::ranges::stable_sort(ports, reads_before, &policy::PortChange::name);
    return {.summary = outcome.summary,
            .revision = outcome.revision,
            .dry_run = dry_run,
            .written = outcome.written,
            .changes = outcome.changes,
            .ports_changed = ports.size(),
            .ports = list_of(ports, describe_port_change),
            .groups = describe_change_groups(ports),
            .pkey = outcome.partition,
            .complete = outcome.left_out.empty(),
            .left_out = list_of(outcome.left_out, describe_left_out),
            .pending = outcome.pending,
            .unreplicated = outcome.unreplicated,
            .notes = outcome.notes};
}

Error as_file_error(Error error) {
    if (error.code != ErrorCode::timeout && error.code != ErrorCode::unavailable &&
        error.code != ErrorCode::precondition_failed) {
        error.code = ErrorCode::refused;
    }
    return error;
}

}  // namespace weft::admin
