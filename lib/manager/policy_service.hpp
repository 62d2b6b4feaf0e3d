// Makes the policy in force from the log, this manager's files and the fabric, and carries out changes to it.
// For the event loop's thread.
#pragma once

#include "manager/commits.hpp"
#include "manager/policy_files.hpp"
#include "manager/policy_hold.hpp"
#include "manager/protection.hpp"
#include "policy/proposal.hpp"
#include "sa/administrator.hpp"

namespace weft::manager {

using NodeNamesPtr = std::shared_ptr<const config::NodeNames>;

// What the log and the waiting files come to on one fabric. None of it is in the log yet.
struct PolicyPreview {
    std::vector<policy::Card> new_cards;
    policy::CardsPtr cards;
    policy::PolicyPtr stored;
    std::optional<Result<policy::Proposal>> of_files;
    std::vector<Problem> host_problems;

    policy::PolicyPtr own() const { return of_files && *of_files ? (*of_files)->policy : stored; }
};

// `stored` is used again if its hosts are the same. It runs off the loop.
PolicyPreview preview_of(policy::Situation situation, policy::PolicyPtr stored, bool tracks_hosts,
                         bool reads_files);

class PolicyService final : public sm::PolicySource {
public:
    PolicyService(const Core& core, Commits& commits, Protection& protection, config::Sources sources,
                  NodeNamesPtr given_names, const sa::Administrator& administrator);

    void load();  // it blocks

    // `given_names` are those of a reload. They take effect unless the change is refused.
    // Changes are made in the order in which they came. One that has files to read first takes its place
    // here.
    Task<Turns::Turn> take_place() { return arrivals_.take(); }
    Task<Result<policy::Outcome>> change(policy::Change change, policy::Requester who,
                                         NodeNamesPtr given_names = {}, Turns::Turn place = {});
    Task<Result<policy::Outcome>> preview(policy::Change change, policy::Requester who,
                                          NodeNamesPtr given_names = {});
    Task<Result<std::vector<policy::AuditEntry>>> audit_trail(std::size_t most);

    // For a manager that has no term, after the log, the fabric or the other managers have changed.
    void follow();
    void note_merge();
    void note_fabric(const std::shared_ptr<const fabric::Fabric>& fabric);

    policy::PolicyPtr policy() const;  // null if there is none that can be trusted
    std::set<PKey> in_drop_ins() const;
    std::vector<Problem> problems() const;

    election::PolicyFacts facts() const override;
    sm::MKeyPolicy m_key_policy() const override;
    fabric::LinkHolds link_holds() const override { return core_.state().holds; }
    std::shared_ptr<const partition::Intent> intent_inherited_from(
        const election::SmRecord& master) const override;
    Task<bool> begin_term(sm::SnapshotPtr seen) override;
    Task<std::shared_ptr<const partition::Intent>> intent_for(sm::SnapshotPtr seen,
                                                              std::vector<sm::ForeignSmLid> marks) override;
    Task<> prepare_to_write(bool changes_keys) override;
    Task<> update_link_holds(fabric::LinkHolds before, fabric::LinkHolds after) override;

private:
    // What the preview was made from.
    struct Basis {
        std::shared_ptr<const policy::Revision> revision;
        policy::CardsPtr cards;
        std::shared_ptr<const fabric::Fabric> fabric;
        NodeNamesPtr given_names;
        FilesPtr waiting;
        bool follows_peer = false;

        bool operator==(const Basis&) const = default;
    };
    struct Request {
        policy::Change change;
        policy::Requester who;
        NodeNamesPtr given_names;
        FilesPtr files;
    };
    struct Awaited {
        std::vector<policy::PortChange> ports;
        bool lanes = false;
    };

    policy::Situation situation_in(sm::SnapshotPtr seen, const FilesPtr& files) const;
    Task<> refresh(sm::SnapshotPtr seen, bool is_new_term = false);
    void show_preview(sm::SnapshotPtr seen) const;
    Task<> follow_in_turn();
    Task<> catch_up(sm::SnapshotPtr seen);
    std::optional<Error> fault_of_waiting_files() const;
    bool has_tenants() const;

    // In policy_changes.cpp.
    Task<Result<policy::Proposal>> draft(Request request, sm::SnapshotPtr seen);
    Task<Result<FilesPtr>> files_for(policy::Change change);
    Task<Result<policy::Outcome>> carry_out(Request request, Turns::Turn place);
    Task<Result<policy::Outcome>> set_files_aside(Request request, Error why);
    Task<Result<>> commit(const Request& request, const policy::Proposal& proposal);
    Task<> record_refusal(const Request& request, Error error);
    Task<Result<policy::Outcome>> acknowledge(Commits::Ticket& ticket, policy::Outcome outcome);
    Task<Result<>> await_hardware(policy::Outcome& outcome);
    std::vector<std::string> strike_confirmed(Awaited& awaited, policy::Outcome& outcome) const;

    Core core_;
    Turns arrivals_{core_.loop};
    Commits& commits_;
    Protection& protection_;
    const sa::Administrator& administrator_;
    config::Sources sources_;
    NodeNamesPtr given_names_;
    std::unique_ptr<Worker> worker_ = core_.loop.make_worker("policy");
    PolicyFiles files_{sources_, core_.replica.log, *worker_};
    PolicyHold hold_{core_, *worker_};

    Basis basis_;
    PolicyPreview preview_;
    policy::PolicyPtr held_;  // null unless it holds
    std::pair<std::shared_ptr<const partition::TablesByPort>, policy::PolicyPtr> held_from_;
    bool is_applied_ = false;  // in this term
    Awaited overdue_;          // of the last change that timed out
    TaskGroup following_;
};

}  // namespace weft::manager
