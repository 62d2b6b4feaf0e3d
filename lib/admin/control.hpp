// What only a running manager can do for the admin API. For the event loop's thread.
#pragma once

#include <set>

#include "admin/evidence.hpp"
#include "admin/view.hpp"
#include "base/events.hpp"
#include "base/task.hpp"
#include "history/clearing.hpp"
#include "history/image.hpp"
#include "links/link_request.hpp"
#include "partition/key_records.hpp"
#include "policy/change.hpp"
#include "policy/revision.hpp"
#include "policy/tokens.hpp"
#include "sm/program/drift.hpp"

namespace weft::cc {
class Controller;
}

namespace weft::sa {
class Administrator;
}

namespace weft::admin {

class Health;
class Jobs;
struct TakeoverPlan;

struct ReloadReport {
    policy::Outcome policy;
    std::vector<std::string> needs_restart;  // settings that were edited but cannot change while running
};

struct TokenOutcome {
    policy::Token token;
    std::vector<std::string> unreplicated;  // live managers that do not have the change
    std::vector<std::string> notes;
};

// Which secrets are in use, without their values.
struct Protections {
    std::uint64_t subnet_prefix = 0;
    bool has_m_keys = false;
    bool has_sm_key = false;
    bool has_sa_key = false;
};

// What ports may still hold, where the snapshot's tables cannot tell.
struct UnconfirmedKeys {
    partition::KeyRecords records;
    std::vector<Guid> ports;      // in order, those on the fabric that have not confirmed their tables
    bool may_hide_ports = false;  // one that is not to be seen may be running behind a silent switch
};

class Control : public View {
public:
    // Reads the files again. It ends when the hardware has the change, or with the reason for refusing it.
    // With `force` they win their conflicts with the API.
    virtual Task<Result<ReloadReport>> reload(policy::Requester requested_by, bool force = false) = 0;
    virtual Task<Result<ReloadReport>> preview_reload(bool force) = 0;  // it writes nothing
    virtual const Events& events() const = 0;
    virtual Task<Result<std::vector<Event>>> stored_events(EventFilter filter) = 0;
    virtual sm::Role role() const = 0;
    virtual std::optional<std::string> master() const = 0;  // the one for which this manager stands by

    virtual policy::PolicyPtr policy() const = 0;  // null while there is none that can be trusted
    // The change is durable, and the hardware has it, when this ends.
    virtual Task<Result<policy::Outcome>> change_policy(policy::Change change,
                                                        policy::Requester requested_by) = 0;
    // It writes nothing.
    virtual Task<Result<policy::Outcome>> preview_policy(policy::Change change,
                                                         policy::Requester requested_by) = 0;
    virtual Task<Result<std::vector<policy::AuditEntry>>> audit_trail(std::size_t most) = 0;  // newest first
    // For what is no change of the policy. Only a master has a trail to add to.
    virtual Task<> audit(std::string who, std::string what) = 0;
    virtual std::set<PKey> partitions_in_drop_ins() const = 0;  // as they were last read
    virtual UnconfirmedKeys unconfirmed_keys() const = 0;
    virtual bool only_observes() const = 0;
    // What an observer would change as master. It reads the fabric, and writes nothing.
    virtual Task<Result<std::shared_ptr<const TakeoverPlan>>> plan_takeover(policy::ReadFiles files) = 0;
    // Reads every P_Key table back, and mends those that differ. Only a master can.
    virtual Task<Result<sm::Verification>> verify() = 0;

    virtual policy::TokensPtr tokens() const = 0;
    // Each ends when the standbys have the change.
    virtual Task<Result<TokenOutcome>> add_token(policy::Token token,
                                                 std::vector<std::string> partitions) = 0;
    virtual Task<Result<TokenOutcome>> revoke_token(std::string name, std::string requested_by) = 0;

    virtual fabric::LinkHolds link_holds() const = 0;
    // Each ends when the hardware has the change. Only a master can.
    virtual Task<Result<links::LinkOutcome>> change_link(links::LinkRequest request) = 0;
    virtual Task<Result<links::Rebalancing>> rebalance(bool dry_run, std::string requested_by) = 0;

    // Returns the successor, which is master by then.
    virtual Task<Result<election::SmRecord>> hand_over(sm::HandoverRequest request) = 0;

    virtual Task<Result<std::string>> backup() = 0;
    virtual Evidence evidence() const = 0;
    virtual Task<Result<std::string>> capture(Duration length) = 0;
    // The shared secret, and its use on another manager.
    virtual Result<std::string> token() const = 0;
    virtual Task<Result<>> enrol(std::string token) = 0;
    virtual Protections protections() const = 0;

    virtual const sa::Administrator* administrator() const = 0;  // null for an observer
    virtual Result<cc::Controller*> congestion() = 0;
    virtual Result<Health*> health() = 0;
    virtual Result<Jobs*> jobs() = 0;

    // The live image with user counters for its totals, parts included: the ports' own, or a virtual
    // fabric's.
    virtual Task<Result<history::ImagePtr>> user_counters(std::optional<std::string> virtual_fabric) = 0;
    virtual Task<Result<std::size_t>> clear_user_counters(history::Clearing clearing) = 0;  // how many ports
};

}  // namespace weft::admin
