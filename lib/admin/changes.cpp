#include "admin/changes.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "admin/describe.hpp"
#include "admin/host_list.hpp"
#include "base/text.hpp"
#include "base/waiting.hpp"

namespace weft::admin {
namespace {

Json describe_key_change(const policy::KeyChange& change) {
    return Json::object({
        {"partition", change.partition},
        {"pkey", change.key},
        {"membership", describe_membership(change.key)},
    });
}

Json describe_port_change(const policy::PortChange& port) {
    return Json::object({
        {"name", port.name},
        {"guid", port.guid},
        {"host", port.host.empty() ? Json() : Json(port.host)},
        {"gained", Json::array(port.gained, describe_key_change)},
        {"lost", Json::array(port.lost, describe_key_change)},
        {"moved", Json::array(port.moved, describe_key_change)},
    });
}

// One entry for each key that ports lose, gain or move.
Json describe_groups(const std::vector<policy::PortChange>& ports) {
    using List = std::vector<policy::KeyChange> policy::PortChange::*;
    constexpr std::array<std::pair<const char*, List>, 3> kinds{{{"lost", &policy::PortChange::lost},
                                                                 {"gained", &policy::PortChange::gained},
                                                                 {"moved", &policy::PortChange::moved}}};
    Json groups = Json::array();
    for (const auto& [kind, list] : kinds) {
        std::map<std::pair<PKey, PKey>, std::pair<policy::KeyChange, HostList>> by_key;
        for (const policy::PortChange& port : ports) {
            for (const policy::KeyChange& key : port.*list) {
                auto& [first, hosts] = by_key[{key.key.base(), key.key}];
                first = key;
                hosts.add({port.guid, port.name, port.host, port.ports_of_host});
            }
        }
        for (const auto& [key, group] : by_key) {
            Json json = describe_key_change(group.first);
            json.add("change", kind);
            group.second.add_to(json);
            groups.push(json);
        }
    }
    return groups;
}

Json describe_left_out(const policy::LeftOut& card) {
    return Json::object({{"host", card.host},
                         {"name", card.name},
                         {"guid", card.guid},
                         {"reason", card.reason},
                         {"remedy", card.remedy}});
}

// Not by way of the queue of large replies: that may refuse, and the change has been made.
Task<Result<Response>> answer_with(const Call& call, Result<policy::Outcome> outcome, bool dry_run) {
    if (!outcome) co_return fail(outcome.error());
    auto build = [done = *std::move(outcome), dry_run] {
        return outcome_response(describe_outcome(done, dry_run), done, dry_run);
    };
    co_return co_await compute_on(call.worker, std::move(build));
}

}  // namespace

Parameter partition_parameter() {
    return {.name = "name", .summary = "a partition's name, or its key", .required = true};
}

Parameter dry_run_parameter() {
    return {.name = "dry_run", .summary = "only say what would change", .type = Parameter::Type::flag};
}

Result<policy::PolicyPtr> policy_in_force(const Call& call) {
    if (policy::PolicyPtr policy = call.control.policy()) return policy;
    return fail(ErrorCode::unavailable, "no policy is in force; weftctl status says why");
}

Result<policy::Requester> requester_of(const Call& call) {
    policy::Requester requester{call.caller.name};
    if (!call.if_match || trim(*call.if_match) == "*") return requester;
    requester.if_revision.emplace();
    for (const std::string_view part : split(*call.if_match, ',')) {
        std::string_view tag = trim(part);
        if (tag.size() >= 2 && tag.starts_with('"') && tag.ends_with('"'))
            tag = tag.substr(1, tag.size() - 2);
        // Any other tag, a weak one too, is one that Weft never gave, and so matches nothing.
        if (const std::optional<std::uint64_t> revision = parse_digits(tag, 10))
            requester.if_revision->insert(*revision);
    }
    // A real change is checked when its turn comes.
    if (call.arguments.flag("dry_run"))
        WEFT_TRY(requester.check(WEFT_TRY(policy_in_force(call))->revision.number));
    return requester;
}

Response policy_response(Json body, std::uint64_t revision) {
    Response response = json_response(std::move(body));
    response.headers.emplace_back("ETag", fmt::format("\"{}\"", revision));
    return response;
}

Response outcome_response(Json body, const policy::Outcome& outcome, bool dry_run) {
    return dry_run ? json_response(std::move(body)) : policy_response(std::move(body), outcome.revision);
}

std::shared_ptr<const policy::Hosts> known_hosts(const Call& call) {
    const policy::PolicyPtr policy = call.control.policy();
    return policy ? policy->hosts : std::make_shared<const policy::Hosts>();
}

Task<Result<Response>> answer_change(const Call& call, policy::Change change) {
    Result<policy::Requester> requester = requester_of(call);
    if (!requester) co_return fail(requester.error());
    if (call.arguments.flag("dry_run")) co_return co_await answer_preview(call, std::move(change));
    Result<policy::Outcome> outcome =
        co_await call.control.change_policy(std::move(change), *std::move(requester));
    co_return co_await answer_with(call, std::move(outcome), /*dry_run=*/false);
}

Task<Result<Response>> answer_preview(const Call& call, policy::Change change) {
    const bool reads_files = std::holds_alternative<policy::ReadFiles>(change);
    Result<policy::Outcome> outcome = co_await call.control.preview_policy(std::move(change));
    if (!outcome && reads_files) co_return fail(as_file_error(outcome.error()));
    co_return co_await answer_with(call, std::move(outcome), /*dry_run=*/true);
}

Json describe_outcome(const policy::Outcome& outcome, bool dry_run) {
    std::vector<policy::PortChange> ports = outcome.ports;
    std::ranges::stable_sort(ports, reads_before, &policy::PortChange::name);
    return Json::object({
        {"summary", outcome.summary},
        {"revision", outcome.revision},
        {"dry_run", dry_run},
        {"written", outcome.written},
        {"changes", Json::array(outcome.changes)},
        {"ports_changed", outcome.ports.size()},
        {"ports", Json::array(ports, describe_port_change)},
        {"groups", describe_groups(ports)},
        {"pkey", outcome.partition},
        {"complete", outcome.left_out.empty()},
        {"left_out", Json::array(outcome.left_out, describe_left_out)},
        {"pending", Json::array(outcome.pending)},
        {"unreplicated", Json::array(outcome.unreplicated)},
        {"notes", Json::array(outcome.notes)},
    });
}

Error as_file_error(Error error) {
    if (error.code != ErrorCode::timeout && error.code != ErrorCode::unavailable &&
        error.code != ErrorCode::precondition_failed) {
        error.code = ErrorCode::refused;
    }
    return error;
}

}  // namespace weft::admin
