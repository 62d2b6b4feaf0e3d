// Keeps the expected fabric, and compares each snapshot with it. For the event loop's thread; the comparing
// is done on a worker.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/events.hpp"
#include "base/turns.hpp"
#include "health/expected_fabric.hpp"
#include "health/stored_document.hpp"
#include "links/trunk_capacity.hpp"

namespace weft::health {

struct WatchInputs {
    std::shared_ptr<const fabric::Snapshot> snapshot;  // null unless this manager is master or observing
    fabric::LinkHolds holds;                           // people's
    fabric::HostNames hosts;
};

struct AcceptRequest {
    std::vector<std::string> names;  // of ports, nodes or hosts; none for every fault
    bool dry_run = false;
    std::string requested_by;
};

class FabricWatch {
public:
    // A host that shuts down loses its cards one by one, and one that boots brings them up more slowly still.
    static constexpr Duration wait_after_a_lost_rail = 10s;
    static constexpr Duration wait_after_a_new_rail = 2min;

    FabricWatch(EventLoop& loop, Events& events, state::AssignmentKeeper& keeper, Callback on_check);

    void follow(WatchInputs inputs);
    // It replaces the expected fabric, unless it has done so before.
    void set_plan(Plan plan);
    Task<Result<CablingFaults>> accept(AcceptRequest request);

    bool is_watching() const { return inputs_.snapshot != nullptr; }
    bool has_checked() const { return capacity_ != nullptr; }
    const CablingFaults& faults() const { return faults_; }
    const std::vector<Problem>& problems() const { return problems_; }
    const FabricPtr& expected() const { return expected_.fabric; }
    std::function<FabricPtr()> last_expected() const;  // on a standby too. Call the result off the loop
    const std::shared_ptr<const links::TrunkCapacity>& capacity() const { return capacity_; }

private:
    struct Host {
        unsigned rails_up = 0;
        TimePoint settles_at;
    };

    void check_soon();
    Task<> keep_checking();
    Task<> check();
    Task<> save(StoredDocument::Author author);
    void follow_hosts();
    void show_faults();
    void record_changes(const CablingFaults& next);

    EventLoop& loop_;
    Events& events_;
    StoredDocument document_;
    Callback on_check_;
    WatchInputs inputs_;
    Plan plan_;
    ExpectedFabric expected_;
    std::shared_ptr<const links::TrunkCapacity> capacity_;
    FabricPtr present_;  // as last checked
    Findings findings_;
    std::map<std::string, Host> hosts_;  // those that lack rails
    CablingFaults faults_;
    std::vector<Problem> problems_;
    std::shared_ptr<const std::string> news_;
    bool is_due_ = false;
    bool is_unsaved_ = false;
    TimePoint next_save_;
    Timer next_settled_;
    Signal wake_{loop_};
    Turns turns_{loop_};
    std::unique_ptr<Worker> worker_;
    TaskGroup checking_;
};

}  // namespace weft::health
