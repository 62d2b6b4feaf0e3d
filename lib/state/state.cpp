#include "state/state.hpp"

#include <algorithm>
#include <ranges>

namespace weft::state {
namespace {

Splice splice_between(const config::Policy& from, const config::Policy& to) {
    const auto [old_first, new_first] = std::ranges::mismatch(from.partitions, to.partitions);
    const auto [old_last, new_last] =
        std::mismatch(from.partitions.rbegin(), std::reverse_iterator{old_first}, to.partitions.rbegin(),
                      std::reverse_iterator{new_first});
    return {static_cast<std::size_t>(old_first - from.partitions.begin()),
            static_cast<std::size_t>(old_last.base() - old_first),
            {{new_first, new_last.base()}}};
}

Result<> splice_into(config::Policy& policy, const Splice& splice) {
    std::vector<config::Partition>& all = policy.partitions;
    if (splice.at > all.size() || splice.removed > all.size() - splice.at)
        return fail(ErrorCode::invalid_argument, "it changes partitions that are not there");
    const auto place = all.erase(all.begin() + splice.at, all.begin() + splice.at + splice.removed);
    all.insert(place, splice.added.partitions.begin(), splice.added.partitions.end());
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
    return state;
}

}  // namespace weft::state
