#include "state/log.hpp"

#include <algorithm>

namespace weft::state {
namespace {

constexpr std::size_t commands_between_snapshots = 256;

// In commands of the usual size. A reload can be as large as the whole policy.
std::size_t length_of(std::span<const Entry> entries) {
    constexpr std::size_t items_of_a_command = 256;
    std::size_t items = 0;
    for (const Entry& entry : entries) {
        items += entry.command.cards.size();
        if (!entry.command.revision) continue;
        for (const config::Partition& partition : entry.command.revision->base.added.partitions)
            items += 1 + partition.members.size() + partition.in_order.size() + partition.except.size();
    }
    return entries.size() + (items / items_of_a_command);
}

}  // namespace

Result<> Log::load() {
    StoredLog stored = WEFT_TRY(load_log(store_, writer_));
    state_ = std::make_shared<const State>(std::move(stored.state));
    known_files_ = std::move(stored.known_files);
    commands_ = stored.commands;
    saved_revision_ = state_->revised_at;
    if (stored.needs_snapshot) unsaved_ = {state_, {}, std::move(stored.unsaved_trail), known_files_};
    return {};
}

Task<Result<std::vector<Audit>>> Log::trail(Included known, std::size_t most) {
    auto job = [&store = store_, known = std::move(known), most,
                unsaved = unsaved_.trail]() -> Result<std::vector<Audit>> {
        std::vector<Audit> records = WEFT_TRY(load_trail(store, known, most));
        Included skipped = known;
        for (const Audit& audit : records) skipped[audit.position.writer] = audit.position.index;
        std::ranges::copy_if(unsaved, std::back_inserter(records),
                             [&](const Audit& audit) { return !includes(skipped, audit.position); });
        records.erase(records.begin(), records.end() - std::min(records.size(), most));
        return records;
    };
    return compute_on(disk_, std::move(job));
}

Task<Result<>> Log::append_durably(Entry entry) {
    Result<State> next = after(*state_, entry);
    if (!next) co_return fail(next.error());
    const StatePtr state = std::make_shared<const State>(*std::move(next));
    const std::vector<Entry> entries{std::move(entry)};
    const Result<> saved = co_await save(state, entries, false);
    if (!saved) co_return saved;
    state_ = state;
    tell_listeners(entries);
    co_return saved;
}

Task<Result<>> Log::append(std::vector<Entry> entries) {
    if (entries.empty()) co_return Result<>{};
    Result<State> next = *state_;
    for (const Entry& entry : entries) next = next ? after(*std::move(next), entry) : next;
    if (!next) co_return fail(next.error());
    state_ = std::make_shared<const State>(*std::move(next));
    tell_listeners(entries);
    co_await save(state_, std::move(entries), true);
    co_return Result<>{};
}

Task<> Log::replace(State state, std::vector<Audit> trail) {
    unsaved_.snapshot = state_ = std::make_shared<const State>(std::move(state));
    std::ranges::move(trail, std::back_inserter(unsaved_.trail));
    tell_listeners({});
    std::vector<Entry> none;
    co_await save(state_, std::move(none), true);
}

void Log::set_known_files(KnownFiles files) {
    unsaved_.known_files = known_files_ = std::move(files);
    save_soon();
}

Task<Result<>> Log::save(StatePtr state, std::vector<Entry> entries, bool is_in_force) {
    LogWrite write = unsaved_;
    for (const Entry& entry : entries) {
        if (entry.audit) write.trail.push_back(*entry.audit);
    }
    const std::size_t length = commands_ + length_of(entries);
    const bool is_long = length > commands_between_snapshots;
    if (write.snapshot || (is_long && !entries.empty())) write.snapshot = state;
    if (is_in_force && !entries.empty()) unsaved_ = {state, {}, write.trail, write.known_files};
    const std::size_t commands = write.snapshot ? 0 : length;
    write.entries = std::move(entries);

    const bool is_behind_on_failure = state_->revised_at != saved_revision_;
    auto job = [&store = store_, write = std::move(write), is_behind_on_failure] {
        Result<> saved = save_log(store, write);
        if (saved || is_behind_on_failure) store.folder().set_mark(store::policy_behind, !saved);
        return saved;
    };
    const Result<> saved = co_await compute_on(disk_, std::move(job));
    save_failure_ = saved ? std::nullopt : std::optional{saved.error()};
    if (saved) {
        unsaved_ = {};
        commands_ = commands;
        saved_revision_ = state->revised_at;
    } else {
        unsaved_.snapshot = state_;
        unsaved_.trail.erase(unsaved_.trail.begin(),
                             unsaved_.trail.end() - std::min(unsaved_.trail.size(), most_audit_records));
        retry_ = loop_.after(store::pause_after_disk_failure, [this] { save_soon(); });
    }
    co_return saved;
}

void Log::save_soon() {
    saving_.spawn(save_in_turn());
}

Task<> Log::save_in_turn() {
    const Turns::Turn turn = co_await turns_.take();
    std::vector<Entry> none;
    if (unsaved_.snapshot || unsaved_.known_files) co_await save(state_, std::move(none), true);
}

}  // namespace weft::state
