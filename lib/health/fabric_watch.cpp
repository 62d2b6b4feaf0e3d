#include "health/fabric_watch.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "fabric/packing.hpp"

namespace weft::health {
namespace {

// A check reads the whole fabric, and must leave the processor to the sweeps on a restless one.
constexpr int rests_per_check = 10;
constexpr Duration longest_rest = 5s;  // a check seems long too if the machine was paused during it
constexpr Duration time_between_saves = 10s;
constexpr std::size_t most_events = 256;  // of one check

struct Checked {
    ExpectedFabric expected;
    std::shared_ptr<const links::TrunkCapacity> capacity;
    FabricPtr present;
    Findings findings;
    bool has_learnt = false;
    bool took_plan = false;
};

Checked check_against(Checked last, const std::shared_ptr<const std::string>& news, const Plan& plan,
                      const WatchInputs& inputs) {
    const FabricPtr before = last.expected.fabric;
    Checked next{.expected = news ? decode_expected_fabric(*news).value_or(last.expected) : last.expected};
    next.took_plan = plan.fabric && plan.digest != next.expected.plan;
    if (next.took_plan) next.expected = {plan.fabric, plan.digest};

    const std::shared_ptr<const fabric::Snapshot> snapshot = packed(inputs.snapshot);
    next.present = snapshot->fabric;
    FabricPtr& expected = next.expected.fabric;
    const FabricPtr known = std::exchange(expected, without_wrong_guesses(expected, *next.present));
    topology::Difference difference = topology::compare(*expected, *next.present);
    expected = with_additions(expected, *snapshot, difference, inputs.hosts);
    next.has_learnt = expected != known;
    if (next.has_learnt) difference = topology::compare(*expected, *next.present);
    next.findings = find_faults(*expected, *next.present, difference, inputs.holds, inputs.hosts);
    next.capacity = expected == before && last.capacity
                        ? std::move(last.capacity)
                        : std::make_shared<const links::TrunkCapacity>(*expected);
    return next;
}

using FaultKey = std::pair<CablingFault::Cause, Problem::Subject>;

std::set<FaultKey> keys_of(const CablingFaults& faults) {
    std::set<FaultKey> keys;
    for (const CablingFault& fault : faults) keys.emplace(fault.cause, fault.subject);
    return keys;
}

std::string in_words(const CablingFault& fault) {
    std::string cause{fault.code()};
    std::ranges::replace(cause, '_', ' ');
    return fmt::format("{}: {}", cause, fault.text());
}

}  // namespace

FabricWatch::FabricWatch(EventLoop& loop, Events& events, state::AssignmentKeeper& keeper, Callback on_check)
    : loop_(loop),
      events_(events),
      document_(loop, keeper, "expected fabric"),
      on_check_(std::move(on_check)),
      worker_(loop.make_worker("cabling")) {
    checking_.spawn(keep_checking());
}

void FabricWatch::follow(WatchInputs inputs) {
    // Without its own link a manager sees nothing, and says so elsewhere.
    if (inputs.snapshot && inputs.snapshot->fabric->nodes().size() < 2) inputs.snapshot = nullptr;
    if (inputs.snapshot) {
        if (auto news = document_.take_news()) news_ = std::move(news);
    }
    const bool is_same = inputs.snapshot && inputs_.snapshot &&
                         inputs.snapshot->fabric == inputs_.snapshot->fabric &&
                         inputs.holds == inputs_.holds && !news_;
    inputs_ = std::move(inputs);
    if (!inputs_.snapshot) problems_.clear();
    if (inputs_.snapshot && !is_same) check_soon();
}

std::function<FabricPtr()> FabricWatch::last_expected() const {
    if (is_watching() && has_checked()) return [fabric = expected_.fabric] { return fabric; };
    return [body = document_.stored()] {
        return decode_expected_fabric(*body).value_or(ExpectedFabric{}).fabric;
    };
}

void FabricWatch::set_plan(Plan plan) {
    plan_ = std::move(plan);
    if (plan_.fabric) check_soon();
}

void FabricWatch::check_soon() {
    is_due_ = true;
    wake_.notify_all();
}

Task<> FabricWatch::keep_checking() {
    while (true) {
        const bool may_save = is_unsaved_ && is_watching();
        if (!is_due_ && !(may_save && loop_.now() >= next_save_)) {
            co_await wake_.wait_until(may_save ? next_save_ : TimePoint::max());
            continue;
        }
        const TimePoint began = loop_.now();
        Turns::Turn turn = co_await turns_.take();
        if (is_due_) co_await check();
        if (is_unsaved_ && loop_.now() >= next_save_) co_await save(StoredDocument::Author::weft);
        turn.reset();
        co_await sleep_for(loop_, std::min((loop_.now() - began) * rests_per_check, longest_rest));
    }
}

Task<> FabricWatch::check() {
    is_due_ = false;
    if (!is_watching()) co_return;
    auto job = [last = Checked{expected_, capacity_}, news = std::exchange(news_, nullptr), plan = plan_,
                inputs = inputs_] { return check_against(last, news, plan, inputs); };
    Checked checked = co_await compute_on(*worker_, std::move(job));
    expected_ = checked.expected;
    capacity_ = checked.capacity;
    present_ = checked.present;
    findings_ = std::move(checked.findings);
    follow_hosts();
    is_unsaved_ = is_unsaved_ || checked.has_learnt;
    if (checked.took_plan) {
        events_.record(
            {.kind = "plan_taken", .message = "the fabric is now expected to be as in topology.plan_file"});
        co_await save(StoredDocument::Author::person);
    }
    show_faults();
}

Task<> FabricWatch::save(StoredDocument::Author author) {
    is_unsaved_ = false;
    next_save_ = loop_.now() + time_between_saves;
    auto job = [expected = expected_] { return encode(expected); };
    std::string body = co_await compute_on(*worker_, std::move(job));
    if (is_watching() && !news_) document_.save(std::move(body), author);
}

void FabricWatch::follow_hosts() {
    std::map<std::string, Host> hosts;
    for (const auto& [name, rails_up] : findings_.rails_up) {
        const auto known = hosts_.find(name);
        const bool is_booting = known != hosts_.end() && known->second.rails_up < rails_up;
        const bool is_same = known != hosts_.end() && known->second.rails_up == rails_up;
        hosts[name] =
            is_same
                ? known->second
                : Host{rails_up, loop_.now() + (is_booting ? wait_after_a_new_rail : wait_after_a_lost_rail)};
    }
    hosts_ = std::move(hosts);
}

void FabricWatch::show_faults() {
    if (!is_watching()) return;
    const std::set<FaultKey> shown = keys_of(faults_);
    CablingFaults next;
    TimePoint next_settled = TimePoint::max();
    for (const CablingFault& fault : findings_.faults) {
        const TimePoint due = fault.host.empty() ? TimePoint{} : hosts_.at(fault.host).settles_at;
        if (due <= loop_.now() || shown.contains({fault.cause, fault.subject})) {
            next.push_back(fault);
        } else {
            next_settled = std::min(next_settled, due);
        }
    }
    next_settled_ =
        next_settled == TimePoint::max() ? Timer{} : loop_.at(next_settled, [this] { show_faults(); });
    record_changes(next);
    faults_ = std::move(next);
    problems_ = problems_of(faults_);
    on_check_();
}

void FabricWatch::record_changes(const CablingFaults& next) {
    const auto record_new = [&](const CablingFaults& faults, const std::set<FaultKey>& known,
                                const auto& describe) {
        std::vector<Event> events;
        for (const CablingFault& fault : faults) {
            if (!known.contains({fault.cause, fault.subject})) events.push_back(describe(fault));
        }
        if (events.size() > most_events) {
            events[most_events].message += fmt::format(", and {} more", events.size() - most_events - 1);
            events.resize(most_events + 1);
        }
        events_.record_all(std::move(events));
    };
    record_new(faults_, keys_of(next), [](const CablingFault& fault) {
        return Event{.kind = "fault_ended", .message = "no longer " + in_words(fault)};
    });
    record_new(next, keys_of(faults_), [](const CablingFault& fault) {
        return Event{std::string{fault.code()}, LogLevel::error, in_words(fault), fault.ports};
    });
}

Task<Result<CablingFaults>> FabricWatch::accept(AcceptRequest request) {
    const Turns::Turn turn = co_await turns_.take();
    co_await check();
    if (!is_watching())
        co_return fail(ErrorCode::unavailable, "this manager does not watch the fabric now; ask the master");

    // A rail that has not been reported yet may be that of a host which is booting.
    CablingFaults accepted;
    for (const CablingFault& fault : request.names.empty() ? faults_ : findings_.faults) {
        const auto is_it = [&](const std::string& name) { return fault.is_called(name); };
        if (request.names.empty() || std::ranges::any_of(request.names, is_it)) accepted.push_back(fault);
    }
    for (const std::string& name : request.names) {
        if (std::ranges::any_of(accepted, [&](const CablingFault& fault) { return fault.is_called(name); }))
            continue;
        const std::optional<CablingFault> host =
            host_that_is_off(name, *expected_.fabric, *present_, inputs_.hosts);
        if (!host)
            co_return fail(ErrorCode::not_found,
                           "nothing is amiss with {}; weftctl topology check lists what is", in_quotes(name));
        accepted.push_back(*host);
    }
    if (request.dry_run || accepted.empty()) co_return accepted;

    auto job = [expected = expected_.fabric, present = present_, accepted] {
        return with_accepted(*expected, *present, accepted);
    };
    expected_.fabric = co_await compute_on(*worker_, std::move(job));
    capacity_ = std::make_shared<const links::TrunkCapacity>(*expected_.fabric);
    co_await save(StoredDocument::Author::person);
    std::vector<std::string> texts(accepted.size());
    std::ranges::transform(accepted, texts.begin(), in_words);
    events_.record({.kind = "fabric_accepted",
                    .message = fmt::format("{} accepted {}", request.requested_by, listed(texts))});
    co_await check();
    co_await document_.flush();
    co_return accepted;
}

}  // namespace weft::health
