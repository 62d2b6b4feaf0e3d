// This manager's log, in memory and on disk. For the event loop's thread.
#pragma once

#include <functional>

#include "base/problem.hpp"
#include "base/turns.hpp"
#include "state/log_storage.hpp"

namespace weft::state {

class Log {
public:
    // The store is used only on `disk` once the log is loaded.
    Log(EventLoop& loop, store::StateStore& store, Worker& disk, wire::LogWriter writer)
        : loop_(loop), store_(store), disk_(disk), writer_(writer), turns_(loop) {}

    Result<> load();
    const StatePtr& state() const { return state_; }
    const KnownFiles& known_files() const { return known_files_; }
    LogPosition next_position() const { return {writer_, wire::LogIndex{state_->head.index.value() + 1}}; }
    // The latest of the records that `known` does not include, oldest first.
    Task<Result<std::vector<Audit>>> trail(Included known, std::size_t most = most_audit_records);

    // Each is called with the new entries, or with none when the state was replaced.
    using Listener = std::function<void(std::span<const Entry>)>;
    void listen(Listener listener) { listeners_.push_back(std::move(listener)); }

    // Whoever changes the log holds a turn, from before reading the state until the change has ended.
    Task<Turns::Turn> take_turn() { return turns_.take(); }
    // The entry counts only if the disk takes it. The call must not be cancelled.
    Task<Result<>> append_durably(Entry entry);
    // These count at once. What the disk does not take is tried again, and marked as missing until then.
    Task<Result<>> append(std::vector<Entry> entries);
    Task<> replace(State state, std::vector<Audit> trail);
    void set_known_files(KnownFiles files);  // saved with the next change, or soon

    void save_soon();
    const std::optional<Error>& save_failure() const { return save_failure_; }

private:
    Task<Result<>> save(StatePtr state, std::vector<Entry> entries, bool is_in_force);
    Task<> save_in_turn();
    void tell_listeners(std::span<const Entry> entries) const {
        for (const Listener& listener : listeners_) listener(entries);
    }

    EventLoop& loop_;
    store::StateStore& store_;
    Worker& disk_;
    wire::LogWriter writer_;
    std::vector<Listener> listeners_;

    StatePtr state_ = std::make_shared<const State>();
    KnownFiles known_files_;
    std::size_t commands_ = 0;  // on disk, since the snapshot
    LogWrite unsaved_;
    LogPosition saved_revision_;
    std::optional<Error> save_failure_;

    Turns turns_;
    Timer retry_;
    TaskGroup saving_;
};

}  // namespace weft::state
