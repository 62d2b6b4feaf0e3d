// One manager's copy of what the managers share, and how it takes in another's. For the event loop's thread.
#pragma once

#include "base/events.hpp"
#include "state/assignments.hpp"
#include "state/log.hpp"
#include "state/marks.hpp"
#include "state/merge.hpp"

namespace weft::state {

constexpr std::string_view the_daemon = "weftd";  // in the audit trail

// A master, and a standby that has sent it its state.
struct Meeting {
    Guid self;
    Guid standby;
    std::string standby_name;
    bool applies_policy = false;
    partition::HostDirectory hosts;
};

class Replica {
public:
    Replica(EventLoop& loop, store::StateStore& store, Worker& disk, Events& events, wire::LogWriter writer)
        : log(loop, store, disk, writer),
          assignments(loop, store, disk),
          marks(store.folder(), disk),
          folder_(store.folder()),
          loop_(loop),
          disk_(disk),
          events_(events) {}

    Result<> load();
    // All but the registrations, as they are at the call.
    Task<Result<Delta>> whole(Included known);

    // The caller of these two holds the log's turn.
    Task<Result<>> adopt(Delta delta, Guid master);
    Task<Result<>> merge(Delta theirs, Meeting meeting);

    bool is_copy() const { return is_copy_; }
    void take_as_original();  // once the ports have agreed with it

    void begin_term() { awaited_by_.clear(); }
    bool has_met(Guid standby) const { return awaited_by_.contains(standby); }  // in this term

    // It rises when entries that were made here may have been overruled.
    std::uint64_t defeats() const { return defeats_; }

    Log log;
    AssignmentKeeper assignments;
    MarkKeeper marks;

private:
    Task<Result<>> merge_logs(Branch theirs, const Meeting& meeting);

    const store::StateFolder& folder_;
    EventLoop& loop_;
    Worker& disk_;
    Events& events_;
    std::map<Guid, std::set<Guid>> awaited_by_;  // each standby that was met in this term
    std::uint64_t defeats_ = 0;
    bool is_copy_ = false;
};

}  // namespace weft::state
