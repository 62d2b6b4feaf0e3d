// What the routes of the policy share: every change can be a dry run, and all have one form of reply.
#pragma once

#include "admin/route.hpp"
#include "api/change_report.hpp"

namespace weft::admin {

using ChangeReply = Later<OffLoop<api::ChangeReport>>;  // it is as large as the change

Result<policy::PolicyPtr> policy_in_force(const Control& control);

// The caller, with its keys and the revisions that its If-Match allows.
Result<policy::Requester> requester_of(const Call& call, api::DryRun mode);

// Never null. Without a policy, cards go by the names that they show.
std::shared_ptr<const policy::Hosts> known_hosts(const Call& call);

// Makes the change, or only previews it.
ChangeReply answer_change(const Call& call, api::DryRun mode, Result<policy::Change> change);

api::ChangeReport describe_outcome(const policy::Outcome& outcome, bool dry_run);

// A broken or missing file is no fault of the request, and must not look like a bad body or a wrong path.
Error as_file_error(Error error);

}  // namespace weft::admin
