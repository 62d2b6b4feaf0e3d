// Owns the partition policy in force. A change is checked against the fabric, then stored, then written, and
// only then acknowledged. For the event loop's thread.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/problem.hpp"
#include "base/turns.hpp"
#include "sm/subnet_manager.hpp"
#include "tenancy/policy_copy.hpp"
#include "tenancy/proposal.hpp"

namespace weft::tenancy {

using NodeNamesPtr = std::shared_ptr<const config::NodeNames>;

class PolicyKeeper final : public sm::PolicySource {
public:
    PolicyKeeper(const sm::Surroundings& surroundings, sm::SubnetManager& subnet, config::Sources sources,
                 NodeNamesPtr given_names);

    // Reads what is stored. The files are read once there is a fabric to check them against.
    Result<> load();

    // `given_names`, if there are any, take effect with the change or not at all.
    Task<Result<Outcome>> apply(Change change, std::string who, NodeNamesPtr given_names = {});
    Task<Result<Outcome>> preview(Change change);
    Task<Result<std::vector<AuditEntry>>> audit_trail(std::size_t most);

    Task<std::shared_ptr<const partition::Intent>> intent_for(sm::SnapshotPtr seen) override;
    // For a manager that is not master, and so never asks for an intent.
    void follow(sm::SnapshotPtr seen);

    Task<> inherit(sm::SnapshotPtr seen, sm::InheritedKeys keys) override;
    // For a standby. The copy is in force afterwards even if it could not be stored.
    Task<Result<>> adopt(PolicyCopy copy);
    void listen(std::function<void()> on_change) { on_change_ = std::move(on_change); }

    PolicyPtr policy() const { return in_force_; }
    std::shared_ptr<const Pins> pins() const { return pins_; }
    const partition::Lineage& lineage() const { return provenance_.lineage; }
    bool is_stored() const { return !save_failure_; }
    std::vector<Problem> problems() const;

private:
    static constexpr std::string_view the_daemon = "weftd";

    struct Request {
        Change change;
        std::string who;
        NodeNamesPtr given_names;
        bool is_start = false;
    };

    struct Awaited {
        std::vector<PortChange> ports;
        bool lanes = false;
    };

    Task<> catch_up(sm::SnapshotPtr seen);
    Task<> catch_up_in_turn(sm::SnapshotPtr seen);
    Task<> learn_names(sm::SnapshotPtr seen);
    Task<> adopt_tables(sm::SnapshotPtr seen);

    void put(PolicyPtr policy);
    Situation situation_in(sm::SnapshotPtr seen, NodeNamesPtr given_names) const;
    partition::Lineage lineage_after_change(const PolicyInForce& next) const;

    Task<Result<Outcome>> carry_out(Request request);
    Task<Result<Proposal>> draft(Request request, sm::SnapshotPtr seen);
    Task<Result<Outcome>> decide(Request request, sm::SnapshotPtr seen);
    Task<> record_refusal(AuditEntry entry);
    Task<Result<>> store_change(const Request& request, Proposal& proposal, store::Provenance& provenance);
    Task<Result<>> save(store::PolicyCommit commit, PolicyPtr policy);
    Task<> mark_store_as_behind();
    std::vector<std::string> drop_confirmed(Awaited& awaited, Outcome& outcome) const;  // names what is left
    Task<Result<Outcome>> await_hardware(Outcome outcome);

    EventLoop& loop_;
    store::StateStore& store_;
    Worker& disk_;
    Events& events_;
    sm::SubnetManager& subnet_;
    config::Sources sources_;

    PolicyPtr in_force_;
    PolicyPtr handed_down_;  // as it was loaded, or last sent by a master
    store::Provenance provenance_;
    std::function<void()> on_change_;
    std::uint64_t stored_revision_ = 0;
    bool must_replace_stored_ = false;  // every revision and pin
    std::shared_ptr<const Pins> pins_;
    std::vector<Pin> unsaved_pins_;
    NodeNamesPtr given_names_;
    std::shared_ptr<const fabric::Fabric> named_fabric_;  // the one that the names were last learnt from
    bool has_named_as_follower_ = false;
    bool has_read_files_ = false;
    bool has_files_to_apply_ = false;  // they were read while it followed a master
    bool files_differ_ = false;
    bool has_withheld_ = false;
    bool has_given_intent_ = false;
    Awaited overdue_;  // of the last change that timed out

    std::optional<Error> files_refusal_;
    std::optional<Error> save_failure_;
    std::vector<Problem> name_problems_;

    Timer retry_;
    Turns turns_;
    std::unique_ptr<Worker> worker_;
    TaskGroup under_way_;
};

}  // namespace weft::tenancy
