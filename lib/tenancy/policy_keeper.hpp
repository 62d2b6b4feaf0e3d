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

    PolicyPtr policy() const { return in_force_; }
    std::vector<Problem> problems() const;

private:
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

    Task<Result<Outcome>> carry_out(Request request);
    Task<Result<Proposal>> draft(Request request, sm::SnapshotPtr seen);
    Task<Result<Outcome>> decide(Request request, sm::SnapshotPtr seen);
    Task<Result<>> save(store::PolicyCommit commit, PolicyPtr policy);
    Task<Result<Outcome>> await_hardware(Outcome outcome);

    EventLoop& loop_;
    store::StateStore& store_;
    Worker& disk_;
    Events& events_;
    sm::SubnetManager& subnet_;
    config::Sources sources_;

    PolicyPtr in_force_;
    std::uint64_t stored_revision_ = 0;
    std::shared_ptr<const Pins> pins_;
    std::vector<Pin> unsaved_pins_;
    NodeNamesPtr given_names_;
    std::shared_ptr<const fabric::Fabric> named_fabric_;  // the one that the names were last learnt from
    bool has_read_files_ = false;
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
