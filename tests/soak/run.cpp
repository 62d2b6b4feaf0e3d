#include "soak/run.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "soak/convergence.hpp"
#include "soak/faults.hpp"
#include "wire/names.hpp"

namespace weft::soak {
namespace {

constexpr int storms = 2;
constexpr std::size_t most_events_in_a_storm = 50;
// Longer than the longest wait before a manager takes up unfinished work.
constexpr Duration quiet_time = 21s;
constexpr Duration time_to_converge = 3min;

class Run {
public:
    Run(std::uint64_t seed, Detail detail) : world_(seed, detail) {
        for (const Seat seat : world_.seats) interfaces_.emplace_back(world_, seat);
        for (Ipoib& interface : interfaces_) {
            if (world_.random.happens(0.3)) interface.toggle();
        }
        for (Machine& machine : world_.machines)
            machine.on_write = [this, &machine](const wire::Header& set) {
                invariants_.note_sending(machine, set);
            };
        world_.network.after_each_set([this](const sim::AppliedSet& set) { on_set(set); });
        choose_events();
    }
    Run(const Run&) = delete;
    Run& operator=(const Run&) = delete;
    ~Run() {
        for (Machine& machine : world_.machines) machine.crash();
    }

    const Trail& play() {
        for (Machine& machine : world_.machines) {
            faults_.start(machine);
            // Two that start apart from each other, and are not enrolled, each have a fabric of their own.
            if (world_.has_unenrolled_standbys()) wait(3s);
        }
        if (world_.random.happens(0.7)) wait(3s);
        for (int storm = 0; storm < storms && !trail().has_failed(); ++storm) {
            for (std::size_t left = 1 + world_.random.below(most_events_in_a_storm);
                 left > 0 && !trail().has_failed(); --left) {
                pause();
                world_.random.among(events_)();
                look();
            }
            pause();
            if (!trail().has_failed()) calm();
        }
        return trail();
    }

    Tally tally() const { return {world_.trail.has_failed(), invariants_.excuses(), holds_}; }

private:
    Trail& trail() { return world_.trail; }

    // Each seed leaves out many kinds of event, so that those which are left meet each other more often.
    void choose_events() {
        const auto add = [&](std::size_t weight, auto& actor, auto... deeds) {
            if (world_.random.happens(0.4)) return;
            (events_.insert(events_.end(), weight, [&actor, deeds] { std::invoke(deeds, actor); }), ...);
        };
        add(2, faults_, &Faults::pull_cable, &Faults::put_cable_back);
        add(2, faults_, &Faults::flap_link);
        add(1, faults_, &Faults::swap_hosts);
        add(2, faults_, &Faults::split, &Faults::merge);
        add(2, faults_, &Faults::reboot_switch);
        add(2, faults_, &Faults::reboot_host);
        add(1, faults_, &Faults::silence_or_wake_node);
        add(1, faults_, &Faults::upset_or_mend_agent);
        add(2, faults_, &Faults::change_weather);
        add(1, faults_, &Faults::send_garbage);
        add(3, faults_, &Faults::crash_manager);
        add(2, faults_, &Faults::stop_manager);
        add(3, faults_, &Faults::freeze_or_thaw_manager);
        add(1, faults_, &Faults::copy_state, &Faults::lose_state);
        add(1, faults_, &Faults::start_or_stop_stranger, &Faults::let_stranger_lead);
        add(2, operator_, &Operator::hand_over);
        add(2, faults_, &Faults::fill_or_free_disk);
        add(4, operator_, &Operator::edit_files);
        add(6, operator_, &Operator::change_member);
        add(2, operator_, &Operator::create_or_delete_tenant);
        add(1, operator_, &Operator::drain_or_enable_link);
        add(3, operator_, &Operator::start_or_end_job);
        add(2, *this, &Run::toggle_interface);
        events_.insert(events_.end(), 4, [this] { faults_.start_manager(); });
    }

    void toggle_interface() { world_.random.among(interfaces_).toggle(); }

    void look() {
        invariants_.follow_hardware();
        for (Ipoib& interface : interfaces_) interface.notice_port_events();
    }

    void on_set(const sim::AppliedSet& set) {
        ++sets_;
        last_set_ = world_.loop.now();
        const wire::AttributeId attribute = set.header.attribute;
        if (trail().detail() == Detail::sets) {
            trail().note("        Set({}, {:#x}) by program {} at {}: {}",
                         wire::smp_attribute_name(attribute), set.header.modifier,
                         set.header.transaction >> 32, world_.hardware().name_of(set.arrival),
                         to_string(set.header.status));
        }
        // No other attribute bears on what is checked.
        if (attribute != wire::AttributeId::port_info && attribute != wire::AttributeId::pkey_table) return;
        invariants_.check(set);
        for (Ipoib& interface : interfaces_) interface.notice_port_events();
    }

    void wait(Duration limit, const std::function<bool()>& condition = {}) {
        world_.loop.run_until([&] { return trail().has_failed() || (condition && condition()); }, limit);
    }

    // So the next event may fall between two Sets, between a worker's job and its end, or anywhere.
    void pause() {
        sim::Random& random = world_.random;
        const std::size_t kind = random.below(10);
        if (kind < 3) {
            const std::uint64_t sets = sets_ + 1 + random.below(std::size_t{1} << random.below(7));
            wait(1s, [&] { return sets_ >= sets; });
        } else if (kind < 4) {
            const std::uint64_t jobs = world_.loop.jobs_run() + 1 + random.below(4);
            wait(1s, [&] { return world_.loop.jobs_run() >= jobs; });
        } else {
            const std::size_t longest = std::size_t{1}
                                        << (kind < 7 ? 4 + random.below(16) : 20 + random.below(4));
            wait(1us * random.below(longest));
        }
    }

    Machine& master() { return world_.machines[world_.index_of(rightful_master(world_))]; }

    void await_rest() {
        const TimePoint deadline = world_.loop.now() + time_to_converge;
        // A handover that has failed is not tried again for a while, and an unknown M_Key has to run out.
        while (!trail().has_failed() && world_.loop.now() < deadline &&
               (!master().has_role(sm::Role::master) || master().problem("m_key_unknown")))
            wait(1s);
        last_set_ = world_.loop.now();
        while (!trail().has_failed() && world_.loop.now() < std::min(last_set_, deadline) + quiet_time)
            wait(last_set_ + quiet_time - world_.loop.now());
        if (last_set_ > deadline) trail().fail("convergence: the Sets never end");
    }

    // A lone manager that has lost nothing is never in doubt. Among several, that depends on who met whom.
    void count_hold() {
        const std::optional<Problem> hold = master().problem("policy_on_hold");
        if (!hold) return;
        ++holds_;
        if (world_.machines.size() == 1 && !world_.storm.has_lost_state && !world_.storm.has_filled_disk)
            trail().fail("convergence: {} holds for no reason: {}", master().name(), hold->message);
    }

    // A handover lasts until the standbys start again.
    void restore_ranks() {
        const Machine& leader = master();
        for (Machine& machine : world_.machines) {
            if (&machine == &leader || !machine.is_running()) continue;
            machine.crash();
            wait(2s);
            faults_.start(machine);
        }
        wait(5s);
    }

    void calm() {
        faults_.end_all();
        const bool were_enrolled = world_.machines.size() == 1 || world_.is_replicated();
        const Machine* stays_down = world_.is_replicated() && world_.random.happens(0.3)
                                        ? &world_.random.among(world_.machines)
                                        : nullptr;
        wait(1s, [this] { return std::ranges::none_of(world_.machines, &Machine::is_stopping); });
        for (Machine& machine : world_.machines) {
            if (&machine != stays_down) faults_.start(machine);
        }
        if (!were_enrolled) operator_.share_secret();
        look();
        await_rest();
        if (!were_enrolled) world_.enrolment = Enrolment::secret;
        count_hold();
        if (trail().has_failed()) return;
        if (world_.storm.has_lost_state) operator_.forget_drains();
        // A standby whose port was locked brings its log late.
        for (int round = 0; round < 2; ++round) {
            master().run(operator_.put_right(master()));
            await_rest();
            if (!master().problem("changes_lost") && !master().problem("policy_on_hold")) break;
        }

        const std::vector<std::string> defects = find_defects(world_, promises_, operator_, interfaces_);
        for (const std::string& defect : defects) trail().note("defect: {}", defect);
        if (!defects.empty()) trail().fail("convergence: {}", defects.front());
        if (trail().has_failed()) return;

        trail().note("the fabric is at rest");
        look();
        for (const Seat seat : world_.seats)
            promises_.settled(seat, world_.held(seat.host, tenants.at(seat.tenant).key));
        if (world_.storm.has_ordered_handover) restore_ranks();
        // What one that is down has lost or missed still counts in the next storm.
        world_.storm.has_ordered_handover = false;
        if (stays_down == nullptr) world_.storm = {};
    }

    World world_;
    Promises promises_{world_};
    Invariants invariants_{world_, promises_};
    Operator operator_{world_, promises_};
    Faults faults_{world_, promises_, invariants_};
    std::deque<Ipoib> interfaces_;
    std::vector<Callback> events_;
    std::uint64_t sets_ = 0;
    unsigned holds_ = 0;
    TimePoint last_set_;
};

}  // namespace

Tally run_seed(std::uint64_t seed, Detail detail) {
    Run run{seed, detail};
    const Trail& trail = run.play();
    if (trail.has_failed()) fmt::print("{}seed {} failed: {}\n", trail.story(), seed, trail.failure());
    return run.tally();
}

}  // namespace weft::soak
