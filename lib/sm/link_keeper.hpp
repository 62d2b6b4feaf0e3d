// Keeps the holds on links: those that administrators asked for, which are stored, and those that flapping
// earns.
#pragma once

#include "base/problem.hpp"
#include "base/task_group.hpp"
#include "sm/avoidance.hpp"
#include "sm/flap_damper.hpp"
#include "store/state_store.hpp"

namespace weft::sm {

class LinkKeeper {
public:
    // The store is used only on `disk` once the manager has started.
    LinkKeeper(const EventLoop& loop, Events& events, store::StateStore& store, Worker& disk)
        : store_(store), disk_(disk), flaps_(loop, events) {}

    Result<> load();
    FlapDamper& flaps() { return flaps_; }
    const fabric::LinkHolds& asked_for() const { return asked_for_; }
    fabric::LinkHolds all() const;

    // They count only once they are on disk. One call at a time.
    Task<Result<>> replace(fabric::LinkHolds holds);
    // Another manager's, which count whether or not they can be stored.
    void adopt(fabric::LinkHolds holds);
    Task<> save_what_is_left();
    bool is_stored() const { return is_stored_; }
    // A disabled switch is held at every cable that it is seen to have, so that all can be enabled again.
    Task<> note_new_cables(const fabric::Fabric& fabric);
    // Holds that were waiting for their ports to be enabled.
    void retire(const fabric::LinkHolds& finished);

private:
    Task<Result<>> save(fabric::LinkHolds holds);

    store::StateStore& store_;
    Worker& disk_;
    FlapDamper flaps_;
    fabric::LinkHolds asked_for_;
    bool is_replacing_ = false;
    bool is_stored_ = true;
    TaskGroup saving_;
};

fabric::LinkHolds with_use_marked(fabric::LinkHolds holds, const fabric::Fabric& fabric,
                                  const Avoidance& avoidance);
// All are warnings. The holds have their use marked.
std::vector<Problem> hold_problems(const fabric::LinkHolds& holds);

}  // namespace weft::sm
