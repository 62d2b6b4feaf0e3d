// Keeps what the planners must remember, and has it written to disk without waiting for the disk.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "base/problem.hpp"
#include "base/task_group.hpp"
#include "base/waiting.hpp"
#include "store/state_store.hpp"

namespace weft::state {

using store::Assignments;

void update(Assignments& assignments, const Assignments& changes);

class AssignmentKeeper {
public:
    // The store is used only on `disk` once the assignments are loaded.
    AssignmentKeeper(EventLoop& loop, store::StateStore& store, Worker& disk)
        : loop_(loop), store_(store), disk_(disk) {}

    Result<> load();
    const std::shared_ptr<const Assignments>& all() const { return all_; }
    void listen(std::function<void(const Assignments& changes)> listener) { listener_ = std::move(listener); }

    // `own_records` are given the time, which is later than that of the records that they replace whatever
    // the clock says.
    void remember(Assignments changes, const partition::KeyRecords& own_records = {});
    // Ends when the disk has taken, or has refused, all that it was given so far.
    Task<> flush();

    // A full disk does not stop the fabric.
    const std::optional<Problem>& problem() const { return problem_; }

private:
    Task<> save();

    EventLoop& loop_;
    store::StateStore& store_;
    Worker& disk_;
    std::function<void(const Assignments&)> listener_ = [](const Assignments& /*changes*/) {};
    std::shared_ptr<const Assignments> all_ = std::make_shared<const Assignments>();
    Assignments unsaved_;
    std::optional<Problem> problem_;
    Timer retry_;
    Signal saved_{loop_};
    TaskGroup saving_;
};

}  // namespace weft::state
