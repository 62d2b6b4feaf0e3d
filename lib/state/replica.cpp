#include "state/replica.hpp"

namespace weft::state {
namespace {

// A manager that was awaited passes its own doubts on, and so do those that it awaited.
std::set<Guid> still_awaited(std::set<Guid> awaited, std::map<Guid, std::set<Guid>> met) {
    std::set<Guid> answered;
    for (auto next = met.begin(); next != met.end();) {
        if (awaited.contains(next->first) && answered.insert(next->first).second) {
            awaited.merge(next->second);
            next = met.begin();
        } else {
            ++next;
        }
    }
    std::erase_if(awaited, [&](Guid manager) { return answered.contains(manager); });
    return awaited;
}

partition::KeyRecords later_records(partition::KeyRecords theirs, const partition::KeyRecords& ours) {
    theirs.erase_if([&](const auto& entry) {
        const auto own = ours.find(entry.first);
        return own != ours.end() && own->second.time >= entry.second.time;
    });
    return theirs;
}

using Documents = std::map<std::string, store::Document>;

Documents higher_documents(Documents theirs, const Documents& ours) {
    std::erase_if(theirs, [&](const auto& entry) {
        const auto own = ours.find(entry.first);
        return own != ours.end() && own->second.rank() >= entry.second.rank();
    });
    return theirs;
}

}  // namespace

Result<> Replica::load() {
    WEFT_TRY(log.load());
    marks.load();
    is_copy_ = folder_.is_copy();
    if (is_copy_) marks.await(lost_entries);
    if (!is_copy_) folder_.take_as_original();
    return assignments.load();
}

void Replica::take_as_original() {
    if (std::exchange(is_copy_, false)) folder_.take_as_original();
}

Task<Result<Delta>> Replica::whole(Included known) {
    Delta delta{.state = *log.state(), .assignments = *assignments.all(), .marks = marks.get()};
    Result<std::vector<Audit>> trail = co_await log.trail(std::move(known));
    if (!trail) co_return fail(trail.error());
    delta.trail = *std::move(trail);
    co_return delta;
}

Task<Result<>> Replica::adopt(Delta delta, Guid master) {
    const StatePtr before = log.state();
    if (delta.state && !delta.state->includes(before->head))
        co_return fail(ErrorCode::conflict, "its log lacks entries that this manager has");
    RecoveryFlags doubts = std::move(delta.marks);
    doubts.awaited.insert(master);
    // The doubts about the old log go only once the new one is on its way to the disk.
    marks.await(master);
    assignments.remember(std::move(delta.assignments));

    Result<> outcome;
    if (delta.state) ++defeats_;
    if (delta.state && delta.state->head != before->head)
        co_await log.replace(*std::move(delta.state), std::move(delta.trail));
    outcome = co_await log.append(std::move(delta.entries));
    if (outcome) marks.set(std::move(doubts));
    co_await assignments.flush();
    co_return outcome;
}

Task<Result<>> Replica::merge(Delta theirs, Meeting meeting) {
    const bool is_ahead = !log.state()->includes(theirs.state->head);
    // Neither an empty log nor a copy can answer for what its manager once did.
    const bool may_lack_entries = log.state()->head == LogPosition{} || is_copy_;
    awaited_by_.try_emplace(meeting.self, may_lack_entries ? std::set{lost_entries} : std::set<Guid>{});
    assignments.remember(
        {.key_records = later_records(theirs.assignments.key_records, assignments.all()->key_records),
         .health = higher_documents(theirs.assignments.health, assignments.all()->health)});
    Result<> outcome;
    Branch branch{*theirs.state, std::move(theirs.trail)};
    if (is_ahead) outcome = co_await merge_logs(std::move(branch), meeting);
    if (!outcome) co_return outcome;
    RecoveryFlags ours = marks.get();
    ours.has_claim = ours.has_claim || theirs.marks.has_claim;
    if (theirs.state->head == LogPosition{} && theirs.marks.awaited.empty())
        theirs.marks.awaited.insert(lost_entries);
    if (is_ahead) ours.awaited.insert(meeting.standby);
    awaited_by_.try_emplace(meeting.standby, std::move(theirs.marks.awaited));
    ours.awaited = still_awaited(std::move(ours.awaited), awaited_by_);
    // With more of the log the ports are compared again.
    ours.is_on_hold = ours.is_on_hold && !ours.awaited.empty() && !is_ahead;
    marks.set(std::move(ours));

    const std::set<Guid> both{meeting.self, meeting.standby};
    if (std::ranges::includes(log.state()->managers, both)) co_return outcome;
    std::vector<Entry> entries{{log.next_position(), {.managers = both}}};
    co_return co_await log.append(std::move(entries));
}

Task<Result<>> Replica::merge_logs(Branch theirs, const Meeting& meeting) {
    const StatePtr ours = log.state();
    if (theirs.state.includes(ours->head)) {
        ++defeats_;
        co_await log.replace(std::move(theirs.state), std::move(theirs.trail));
        co_return Result<>{};
    }
    Result<std::vector<Audit>> trail = co_await log.trail(theirs.state.included);
    if (!trail) co_return fail(trail.error());
    auto job = [own = Branch{*ours, *std::move(trail)}, theirs, meeting] {
        return state::merge(own, theirs, meeting.applies_policy, meeting.hosts);
    };
    Merge merged = co_await compute_on(disk_, std::move(job));

    const LogPosition position{log.next_position().writer,
                               wire::LogIndex{merged.base.head.index.value() + 1}};
    Result<State> state = after(std::move(merged.base), {position, merged.command});
    if (!state) co_return fail(state.error());
    if (merged.is_contested) {
        const std::string what = fmt::format("merge the log of the manager on {}, whose policy {}",
                                             meeting.standby_name, merged.ours_wins ? "loses" : "wins");
        events_.record({.kind = "policy_changed", .level = LogLevel::warning, .message = "policy: " + what});
        theirs.trail.push_back({position, loop_.wall_now(), std::string{the_daemon}, what,
                                state->revision->number, "", merged.removals});
    }
    if (merged.is_a_guess) marks.await(lost_entries);
    if (merged.is_contested || !merged.ours_wins) ++defeats_;
    co_await log.replace(*std::move(state), std::move(theirs.trail));
    co_return Result<>{};
}

}  // namespace weft::state
