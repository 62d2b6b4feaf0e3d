#include "state/state.hpp"

#include <algorithm>
#include <ranges>

#include "base/sharing.hpp"

namespace weft::state {
namespace {

Splice splice_between(const config::Policy& from, const config::Policy& to) {
    const config::PartitionList& old = from.partitions;
    const config::PartitionList& now = to.partitions;
    const std::size_t common = std::min(old.size(), now.size());
    std::size_t head = 0;
    std::size_t tail = 0;
    while (head < common && are_equal(old[head], now[head])) ++head;
    while (head + tail < common && are_equal(old[old.size() - 1 - tail], now[now.size() - 1 - tail])) ++tail;
    const bool changes_qos = !have_same_value(from.qos, to.qos);
    return {head,
            old.size() - head - tail,
            {now.slice(head, now.size() - head - tail), changes_qos ? to.qos : nullptr},
            changes_qos};
}

Result<> splice_into(config::Policy& policy, const Splice& splice) {
    config::PartitionList& all = policy.partitions;
    if (splice.at > all.size() || splice.removed > all.size() - splice.at)
        return fail(ErrorCode::invalid_argument, "it changes partitions that are not there");
    all.splice(splice.at, splice.removed, splice.added.partitions);
    if (splice.changes_qos) policy.qos = splice.added.qos;
    return {};
}

Result<> revise(State& state, const Command& command) {
    auto next =
        std::make_shared<const policy::Revision>(WEFT_TRY(patched(*state.revision, *command.revision)));
    if (command.is_undo && !state.undo_steps.empty()) state.undo_steps.pop_back();
    // There is no way back to an open fabric.
    if (!command.is_undo && state.revision->number > 0) {
        Patch back = patch_between(*next, *state.revision);
        back.cards = command.cards_to_undo;
        state.undo_steps.push_back(std::make_shared<const Patch>(std::move(back)));
    }
    if (state.undo_steps.size() > most_undo_steps) state.undo_steps.pop_front();
    // The first policy makes the other managers' files the older ones, wherever it comes from.
    if (state.revision->number == 0) state.files_read_at = state.head;
    state.revision = std::move(next);
    state.revised_at = state.head;
    state.revised_in = state.term;
    return {};
}

}  // namespace

void change_jobs(fabric::Jobs& jobs, const Command& command) {
    for (const std::string& id : command.ended_jobs)
        std::erase_if(jobs, [&](const fabric::JobPtr& job) { return job->id == id; });
    for (const fabric::JobPtr& started : command.started_jobs) {
        for (const fabric::JobPtr& replaced : jobs_replaced_by(*started, jobs)) std::erase(jobs, replaced);
        jobs.push_back(started);
    }
}

Patch patch_between(const policy::Revision& from, const policy::Revision& to) {
    return {.number = to.number,
            .origin = to.origin,
            .overruled_files = to.overruled_files,
            .base = splice_between(from.base, to.base),
            .created = splice_between(from.edits.created, to.edits.created),
            .amended = splice_between(from.edits.amended, to.edits.amended),
            .deleted = splice_between(from.edits.deleted, to.edits.deleted)};
}

Result<policy::Revision> patched(policy::Revision revision, const Patch& patch) {
    revision.number = patch.number;
    revision.origin = patch.origin;
    revision.overruled_files = patch.overruled_files;
    WEFT_TRY(splice_into(revision.base, patch.base));
    WEFT_TRY(splice_into(revision.edits.created, patch.created));
    WEFT_TRY(splice_into(revision.edits.amended, patch.amended));
    WEFT_TRY(splice_into(revision.edits.deleted, patch.deleted));
    return revision;
}

bool includes(const Included& included, LogPosition position) {
    const auto found = included.find(position.writer);
    return position.index <= (found != included.end() ? found->second : wire::LogIndex{});
}

bool State::includes(LogPosition position) const {
    return state::includes(included, position);
}

Result<State> after(State state, const Entry& entry) {
    if (entry.position.index.value() != state.head.index.value() + 1)
        return fail(ErrorCode::invalid_argument, "entry {} does not follow entry {}", entry.position.index,
                    state.head.index);
    if (entry.position.writer != state.head.writer) state.term = Term{state.term.value() + 1};
    state.head = entry.position;
    state.included[entry.position.writer] = entry.position.index;

    const Command& command = entry.command;
    if (command.revision) WEFT_TRY(revise(state, command));
    if (command.reads_files) state.files_read_at = state.head;
    state.cards = updated(state.cards, command.cards);
    if (command.holds) {
        state.holds = *command.holds;
        state.holds_changed_at = state.head;
    }
    state.managers.insert(command.managers.begin(), command.managers.end());
    if (command.losses) state.losses = *command.losses;
    change_jobs(state.jobs, command);
    if (!command.tokens.empty() || !command.revoked_tokens.empty()) {
        policy::Tokens tokens = *state.tokens;
        for (const policy::Token& token : command.tokens) tokens[token.hash] = token;
        for (const std::string& hash : command.revoked_tokens) tokens.erase(hash);
        state.tokens = std::make_shared<const policy::Tokens>(std::move(tokens));
    }
    return state;
}

}  // namespace weft::state
