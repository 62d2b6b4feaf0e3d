// The one way in which an administrator's change is made: it is appended to the log within a term, written to
// the fabric, and acknowledged once no manager could undo it without knowing.
#pragma once

#include "base/run_to_end.hpp"
#include "manager/core.hpp"

namespace weft::manager {

// A live manager that would take over without the change.
struct LaggingStandby {
    election::SmRecord manager;
    std::string name;
    std::string note;

    void add_to(auto& outcome) const {
        outcome.unreplicated.push_back(name);
        outcome.notes.push_back(note);
    }
};

Failure fail_as_on_hold();
Failure fail_as_overtaken();

class Commits {
public:
    // From its admission to its reply.
    struct Ticket {
        Turns::Turn log_turn;  // until the caller has put the change in force
        std::uint64_t defeats = 0;
        std::shared_ptr<void> is_under_way;
    };

    explicit Commits(const Core& core) : core_(core) {}

    // Runs a change to its end even if its caller does not wait.
    template <class Outcome>
    Task<Result<Outcome>> run_to_end(Task<Result<Outcome>> change) {
        if (tasks_.size() >= most_changes)
            co_return fail(ErrorCode::limit_exceeded, "{} changes are under way; try again", most_changes);
        co_return co_await weft::run_to_end(core_.loop, tasks_, std::move(change));
    }

    // It waits while a master reads the fabric afresh, and refuses on any other manager.
    Task<Result<Ticket>> admit();
    // Only what can be found again in the files or on the ports goes into force without being on disk.
    Task<Result<>> append(state::Command command, std::optional<state::Audit> audit, bool must_be_stored);
    state::Audit audit_of(std::string who, std::string what) const;  // for what is no change of the policy
    Task<> audit(std::string who, std::string what);                 // the same by itself, on a master
    // Sweeps until the switches have confirmed their routes, and the ports their holds.
    Task<Result<>> await_routes(std::string cause);
    // After the hardware has the change.
    Task<Result<std::vector<LaggingStandby>>> acknowledge(const Ticket& ticket);

    // Admits nothing for as long as the turn is held, and waits a while for what is under way.
    Task<Turns::Turn> pause(Duration patience);
    Failure fail_as_no_master() const;
    void cancel() { tasks_.cancel(); }

private:
    static constexpr std::size_t most_changes = 256;

    Task<bool> await_term();
    Task<Result<>> audit_in_turn(std::string who, std::string what);

    Core core_;
    Turns admissions_{core_.loop};
    std::size_t under_way_ = 0;
    Signal ended_{core_.loop};
    TaskGroup tasks_;
};

}  // namespace weft::manager
