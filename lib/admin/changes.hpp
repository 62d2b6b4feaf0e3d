// What the routes of the policy share: every change can be a dry run, and all have one form of reply.
#pragma once

#include "admin/route.hpp"
#include "policy/change.hpp"
#include "policy/revision.hpp"

namespace weft::admin {

Parameter partition_parameter();
Parameter dry_run_parameter();

Result<policy::PolicyPtr> policy_in_force(const Call& call);

// The caller, with the revisions that its If-Match allows.
Result<policy::Requester> requester_of(const Call& call);
// With the revision as its ETag.
Response policy_response(Json body, std::uint64_t revision);

// Never null. Without a policy, cards go by the names that they show.
std::shared_ptr<const policy::Hosts> known_hosts(const Call& call);

// Makes the change, or only previews it if the call has `dry_run`.
Task<Result<Response>> answer_change(const Call& call, policy::Change change);
Task<Result<Response>> answer_preview(const Call& call, policy::Change change);

// An object, for a reply to add its own fields to. It is as large as the change, so build it off the loop.
Json describe_outcome(const policy::Outcome& outcome, bool dry_run);
// A dry run has no ETag, since its revision does not exist.
Response outcome_response(Json body, const policy::Outcome& outcome, bool dry_run);

// A broken or missing file is no fault of the request, and must not look like a bad body or a wrong path.
Error as_file_error(Error error);

}  // namespace weft::admin
