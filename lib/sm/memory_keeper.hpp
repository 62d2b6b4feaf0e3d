// Keeps what the planners must remember, and has it written to disk without waiting for the disk.
#pragma once

#include <memory>
#include <optional>

#include "base/event_loop.hpp"
#include "base/task_group.hpp"
#include "sm/plan.hpp"
#include "store/state_store.hpp"

namespace weft::sm {

class MemoryKeeper {
public:
    // The store is used only on `disk` once the manager has started.
    MemoryKeeper(store::StateStore& store, Worker& disk) : store_(store), disk_(disk) {}

    Result<> load();
    std::shared_ptr<const Memory> memory() const { return memory_; }
    void remember(const Memory& news);
    void save_what_is_left();

    // A full disk does not stop the fabric.
    std::optional<Problem> problem() const { return problem_; }

private:
    Task<> save();

    store::StateStore& store_;
    Worker& disk_;
    std::shared_ptr<const Memory> memory_ = std::make_shared<const Memory>();
    Memory unsaved_;
    std::optional<Problem> problem_;
    TaskGroup saving_;
};

}  // namespace weft::sm
