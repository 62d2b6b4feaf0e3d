// What the managers agree on, and the entries of the log that lead to it. All of this is pure.
//
// Only a master appends. Both halves of a split fabric have one, so a log can fork, and a state knows every
// entry that it includes: by writer, up to which index.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "fabric/job.hpp"
#include "fabric/link_hold.hpp"
#include "policy/cards.hpp"
#include "policy/diff.hpp"
#include "policy/revision.hpp"
#include "policy/tokens.hpp"
#include "wire/between_managers.hpp"

namespace weft::state {

using wire::LogPosition;
using Included = std::map<wire::LogWriter, wire::LogIndex>;
using Term = Id<struct TermTag, std::uint64_t>;  // it rises whenever the writer changes

constexpr std::size_t most_undo_steps = 31;

// Replaces a run of partitions, so that a change is as large as what it touches.
struct Splice {
    std::size_t at = 0;
    std::size_t removed = 0;
    config::Policy added;
    bool changes_qos = false;  // to that of `added`
};

// From one revision to another.
struct Patch {
    std::uint64_t number = 0;
    policy::Origin origin{};
    std::uint64_t overruled_files = 0;
    Splice base;
    Splice created;
    Splice amended;
    Splice deleted;
    std::vector<policy::Card> cards;  // of a step of undo
};

Patch patch_between(const policy::Revision& from, const policy::Revision& to);
Result<policy::Revision> patched(policy::Revision revision, const Patch& patch);

struct Command {
    std::optional<Patch> revision;
    bool is_undo = false;
    bool reads_files = false;
    std::vector<policy::Card> cards;
    std::vector<policy::Card> cards_to_undo;  // what an undo of the revision makes of them
    std::optional<fabric::LinkHolds> holds;
    std::set<Guid> managers;  // that have proved the secret
    std::optional<std::vector<std::string>> losses;
    std::vector<policy::Token> tokens;        // new or narrowed
    std::vector<std::string> revoked_tokens;  // their hashes
    std::vector<std::string> ended_jobs;
    fabric::Jobs started_jobs;  // each replaces those with its id or with one of its ports
    WallTime jobs_changed_at;
};

void change_jobs(fabric::Jobs& jobs, const Command& command);

// It outlives its command.
struct Audit {
    LogPosition position;
    WallTime time;
    std::string who;
    std::string what;
    std::uint64_t revision = 0;  // 0 if it was refused
    std::string refusal;
    policy::Diff diff;
    std::vector<policy::Card> pinned;
};

struct Entry {
    LogPosition position;
    Command command;
    std::optional<Audit> audit;  // none for the daemon's own bookkeeping
};

struct State {
    LogPosition head;
    Term term;
    Included included;

    std::shared_ptr<const policy::Revision> revision = std::make_shared<const policy::Revision>();
    std::deque<std::shared_ptr<const Patch>> undo_steps;  // oldest first
    policy::CardsPtr cards = std::make_shared<const policy::Cards>();
    fabric::LinkHolds holds;
    std::set<Guid> managers;
    std::vector<std::string> losses;  // of a merge, until an administrator accepts them
    policy::TokensPtr tokens = std::make_shared<const policy::Tokens>();
    fabric::Jobs jobs;

    // The last entries of their kinds.
    LogPosition revised_at;
    Term revised_in;
    LogPosition files_read_at;
    LogPosition holds_changed_at;

    bool includes(LogPosition position) const;
};

using StatePtr = std::shared_ptr<const State>;

bool includes(const Included& included, LogPosition position);
// It fails if the entry does not follow the head.
Result<State> after(State state, const Entry& entry);

// This manager's own policy files, as they were when a master last read its own.
struct KnownFiles {
    LogPosition read_at;
    std::optional<config::Policy> policy;
    std::uint64_t digest = 0;  // zero if there were none
};

}  // namespace weft::state
