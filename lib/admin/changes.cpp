#include "admin/changes.hpp"

#include <algorithm>

#include "admin/describe.hpp"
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
        {"gained", Json::array(port.gained, describe_key_change)},
        {"lost", Json::array(port.lost, describe_key_change)},
        {"moved", Json::array(port.moved, describe_key_change)},
    });
}

// Not by way of the queue of large replies: that may refuse, and the change has been made.
Task<Result<Response>> answer_with(const Call& call, Result<policy::Outcome> outcome, bool dry_run) {
    if (!outcome) co_return fail(outcome.error());
    auto build = [done = *std::move(outcome), dry_run] {
        return json_response(describe_outcome(done, dry_run));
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

Task<Result<Response>> answer_change(const Call& call, policy::Change change) {
    if (call.arguments.flag("dry_run")) co_return co_await answer_preview(call, std::move(change));
    Result<policy::Outcome> outcome =
        co_await call.control.change_policy(std::move(change), call.caller.name);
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
        {"pending", Json::array(outcome.pending)},
        {"unreplicated", Json::array(outcome.unreplicated)},
        {"notes", Json::array(outcome.notes)},
    });
}

Error as_file_error(Error error) {
    if (error.code != ErrorCode::timeout && error.code != ErrorCode::unavailable) {
        error.code = ErrorCode::refused;
    }
    return error;
}

}  // namespace weft::admin
