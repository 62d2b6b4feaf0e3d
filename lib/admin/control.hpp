// What the admin API needs from the manager that it serves. For the event loop's thread.
#pragma once

#include <cstddef>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "admin/evidence.hpp"
#include "base/events.hpp"
#include "base/problem.hpp"
#include "base/result.hpp"
#include "base/task.hpp"
#include "fabric/snapshot.hpp"
#include "history/clearing.hpp"
#include "history/criteria.hpp"
#include "history/image.hpp"
#include "links/link_request.hpp"
#include "policy/change.hpp"
#include "policy/revision.hpp"
#include "sm/program/drift.hpp"
#include "sm/status.hpp"

namespace weft::archive {
struct Catalog;
}

namespace weft::cc {
class Controller;
}

namespace weft::sa {
class Administrator;
}

namespace weft::admin {

struct TakeoverPlan;

struct PartitionSummary {
    std::string name;
    PKey pkey;
    std::size_t full_members = 0;  // end ports on the fabric now
    std::size_t limited_members = 0;
};

struct ManagerStatus {
    sm::Status subnet;
    std::vector<Problem> problems;  // of every part, the subnet manager's among them
    std::vector<PartitionSummary> partitions;
    WallTime started;

    // It has taken a role, and no problem is an error.
    bool is_healthy() const;
};

struct ReloadReport {
    policy::Outcome policy;
    std::vector<std::string> needs_restart;  // settings that were edited but cannot change while running
};

class Control {
public:
    virtual ~Control() = default;

    virtual ManagerStatus status() const = 0;
    virtual std::shared_ptr<const fabric::Snapshot> snapshot() const = 0;  // never null
    // Reads the files again. It ends when the hardware has the change, or with the reason for refusing it.
    // With `force` they win their conflicts with the API.
    virtual Task<Result<ReloadReport>> reload(policy::Requester requested_by, bool force = false) = 0;
    virtual const Events& events() const = 0;
    virtual history::CriteriaPtr criteria() const = 0;  // never null; a reload makes a new one

    virtual policy::PolicyPtr policy() const = 0;  // null while there is none that can be trusted
    // The change is durable, and the hardware has it, when this ends.
    virtual Task<Result<policy::Outcome>> change_policy(policy::Change change,
                                                        policy::Requester requested_by) = 0;
    virtual Task<Result<policy::Outcome>> preview_policy(policy::Change change) = 0;  // writes nothing
    virtual Task<Result<std::vector<policy::AuditEntry>>> audit_trail(std::size_t most) = 0;  // newest first
    virtual std::set<PKey> partitions_in_drop_ins() const { return {}; }  // as they were last read
    virtual bool only_observes() const { return false; }
    // What an observer would change as master. It reads the fabric, and writes nothing.
    virtual Task<Result<std::shared_ptr<const TakeoverPlan>>> plan_takeover(policy::ReadFiles /*files*/) {
        co_return fail(ErrorCode::unavailable, "only an observer plans a takeover");
    }
    // Reads every P_Key table back, and mends those that differ. Only a master can.
    virtual Task<Result<sm::Verification>> verify() = 0;

    virtual fabric::LinkHolds link_holds() const = 0;
    // Each ends when the hardware has the change. Only a master can.
    virtual Task<Result<links::LinkOutcome>> change_link(links::LinkRequest request) = 0;
    virtual Task<Result<links::Rebalancing>> rebalance(bool dry_run, std::string requested_by) = 0;

    // Returns the successor, which is master by then.
    virtual Task<Result<election::SmRecord>> hand_over(sm::HandoverRequest request) = 0;

    virtual Task<Result<std::string>> backup() {
        co_return fail(ErrorCode::unavailable, "there is no state to save");
    }
    virtual Evidence evidence() const { return {}; }
    virtual Task<Result<std::string>> capture(Duration /*length*/) {
        co_return fail(ErrorCode::unavailable, "there is no fabric to listen to");
    }
    // The shared secret, and its use on another manager.
    virtual Result<std::string> token() const { return fail(ErrorCode::unavailable, "there is no secret"); }
    virtual Task<Result<>> enrol(std::string /*token*/) {
        co_return fail(ErrorCode::unavailable, "there is no manager to enrol");
    }

    virtual const sa::Administrator* administrator() const { return nullptr; }  // null for an observer

    virtual Result<cc::Controller*> congestion() {
        return fail(ErrorCode::unavailable, "there is no fabric to ask");
    }

    // What the history on disk holds now. Null if there is none.
    virtual std::shared_ptr<const archive::Catalog> catalog() const { return nullptr; }

    // The live image with user counters for its totals, parts included: the ports' own, or a virtual
    // fabric's.
    virtual Task<Result<history::ImagePtr>> user_counters(std::optional<std::string> virtual_fabric) = 0;
    virtual Task<Result<std::size_t>> clear_user_counters(history::Clearing clearing) = 0;  // how many ports
};

}  // namespace weft::admin
