#include "soak/promises.hpp"

#include <algorithm>
#include <utility>

namespace weft::soak {
namespace {

bool is_label_of(const std::string& label, const std::string& name, Guid guid) {
    return label.starts_with(name) || label == to_string(guid);
}

}  // namespace

Bounds Promises::Record::since(std::size_t oldest) const {
    Bounds bounds;
    for (const std::optional<Level> level : std::span{asked}.subspan(oldest)) {
        if (level) bounds = {std::min(bounds.least, *level), std::max(bounds.most, *level)};
    }
    return bounds;
}

bool Promises::Record::was_asked_since(std::size_t oldest, Level level) const {
    return std::find(asked.begin() + oldest, asked.end(), level) != asked.end();
}

Wish Promises::ask(Seat seat, Level level) {
    Record& record = record_of(seat);
    const bool is_news = !record.was_asked_since(record.in_hardware, level);
    record.asked.emplace_back(level);
    return {seat, level, record.asked.size() - 1, record.asked.size() - 1, is_news};
}

Promises::UnderWay::UnderWay(Promises& promises, Wishes& wishes) : promises_(promises), wishes_(wishes) {
    for (Wish& wish : wishes) {
        std::multiset<std::size_t>& open = promises_.record_of(wish.seat).under_way;
        open.insert(wish.number);
        wish.oldest_rival = *open.begin();
    }
}

Promises::UnderWay::~UnderWay() {
    for (const Wish& wish : wishes_) promises_.record_of(wish.seat).under_way.extract(wish.number);
}

void Promises::refused(const Wishes& wishes) {
    for (const Wish& wish : wishes) record_of(wish.seat).asked[wish.number].reset();
}

std::vector<std::size_t> Promises::standbys_that_have(const Machine& master,
                                                      const policy::Outcome& outcome) const {
    std::vector<std::size_t> standbys;
    if (!world_.is_replicated()) return standbys;
    const std::vector<election::SmRecord> known = master.manager().status().subnet.others;
    for (const Machine& machine : world_.machines) {
        const auto names_it = [&](const std::string& label) {
            return is_label_of(label, machine.name(), machine.guid());
        };
        if (std::ranges::count(known, machine.guid(), &election::SmRecord::guid) > 0 &&
            std::ranges::none_of(outcome.unreplicated, names_it))
            standbys.push_back(world_.index_of(machine));
    }
    return standbys;
}

void Promises::acknowledged(const Wishes& wishes, const Machine& by, const policy::Outcome& outcome) {
    if (!outcome.written && world_.is_replicated()) return;
    const std::size_t machine = world_.index_of(by);
    for (const Wish& wish : wishes) {
        Record& record = record_of(wish.seat);
        record.on_machine.at(machine) = std::max(record.on_machine.at(machine), wish.oldest_rival);
        if (!outcome.written) continue;
        record.in_policy = std::max(record.in_policy, wish.oldest_rival);
        const Host& host = world_.hosts[wish.seat.host];
        const auto names_it = [&](const std::string& label) {
            return is_label_of(label, host.name, host.guid);
        };
        // A reload may have read files that were edited again, and then never saw this wish.
        const bool is_overtaken =
            tenants.at(wish.seat.tenant).is_in_files() && wish.number + 1 < record.asked.size();
        if (wish.is_news && !is_overtaken && std::ranges::none_of(outcome.pending, names_it))
            record.in_hardware = std::max(record.in_hardware, wish.oldest_rival);
    }
    if (!outcome.written) return;
    acts_as_master(by);
    note_what_is_held(machine, by);
    for (const std::size_t standby : standbys_that_have(by, outcome)) {
        for (Record& record : records_) record.on_machine.at(standby) = record.on_machine.at(machine);
        note_what_is_held(standby, by);
    }
}

void Promises::note_what_is_held(std::size_t machine, const Machine& master) {
    const Lid masters_lid = world_.network.lid({master.name()});
    for (const Seat seat : world_.seats) {
        if (world_.port_of(seat.host).info.sm_lid != masters_lid) continue;
        const Level held = world_.held(seat.host, tenants.at(seat.tenant).key);
        if (held != Level::none && held == world_.granted(world_.machines[machine], seat))
            record_of(seat).known_as_held.at(machine) = held;
    }
}

void Promises::started(const Machine& machine) {
    if (world_.is_replicated()) return;
    for (const Seat seat : world_.seats) {
        Record& record = record_of(seat);
        if (tenants.at(seat.tenant).is_in_files())
            record.on_machine.at(world_.index_of(machine)) = record.asked.size() - 1;
    }
}

void Promises::acts_as_master(const Machine& machine) {
    const std::size_t index = world_.index_of(machine);
    for (const Seat seat : world_.seats) {
        Record& record = record_of(seat);
        const std::size_t oldest = record.on_machine.at(index);
        if (oldest >= record.in_policy) continue;
        const std::optional<Level> level = world_.granted(machine, seat);
        if (level && record.was_asked_since(record.in_policy, *level)) continue;
        world_.trail.note("{} leads without the latest word on {}", machine.name(), world_.name_of(seat));
        record.in_policy = oldest;
        if (world_.is_replicated()) {
            for (std::size_t& other : record.on_machine) other = std::min(other, oldest);
        }
        if (!world_.is_replicated() || level > record.known_as_held.at(index))
            record.in_hardware = std::min(record.in_hardware, oldest);
    }
}

void Promises::follow_hardware(Seat seat) {
    Record& record = record_of(seat);
    const PKey key = tenants.at(seat.tenant).key;
    const Level held = world_.held(seat.host, key);
    const Level admitted = world_.port_of(seat.host).peer ? world_.admitted(seat.host, key) : Level::none;
    // A host that has been moved or was silent meets a switch port that was not set up for it.
    const bool has_guard = world_.port_of(seat.host).peer.has_value();
    const Level shown = world_.is_running(seat.host) ? std::min(held, admitted) : admitted;
    record.has_lapsed = record.has_lapsed || (has_guard && shown < record.most_held) ||
                        (world_.is_running(seat.host) && shown < record.asked[record.in_policy]);
    record.most_held = std::max({record.most_held, held, world_.is_running(seat.host) ? admitted : held});

    const bool has_caught_up = record.in_hardware < record.in_policy && world_.is_running(seat.host) &&
                               record.asked[record.in_policy] == held && held == admitted;
    // The other master of a split may be writing an older policy until its own reload is answered.
    const bool is_bound = std::ranges::none_of(world_.machines, [&](const Machine& machine) {
        return machine.commands_under_way() > 0 &&
               record.on_machine.at(world_.index_of(machine)) < record.in_policy;
    });
    if (is_bound && (has_caught_up || !world_.is_running(seat.host))) record.in_hardware = record.in_policy;
}

void Promises::settled(Seat seat, Level level) {
    Record& record = record_of(seat);
    const std::optional<Level> latest = record.asked.back();
    // A manager that is down may have a wish that never reached the others, and bring it back.
    const auto last_wish =
        std::ranges::find_if(record.asked.rbegin(), record.asked.rend(), &std::optional<Level>::has_value);
    const bool was_acknowledged = std::cmp_less_equal(record.asked.rend() - last_wish, record.in_policy + 1);
    if ((*last_wish != level || !was_acknowledged) &&
        !std::ranges::all_of(world_.machines, &Machine::is_running))
        return;
    record.in_policy = record.in_hardware = ask(seat, level).number;
    for (const Machine& machine : world_.machines) {
        const bool agrees = world_.granted(machine, seat) == level;
        if (agrees) record.on_machine.at(world_.index_of(machine)) = record.in_policy;
        if (agrees && level != Level::none) record.known_as_held.at(world_.index_of(machine)) = level;
    }
    // The files may say more than was ever loaded.
    if (tenants.at(seat.tenant).is_in_files()) record.asked.push_back(latest);
}

bool Promises::may_be_withheld(const Record& record) const {
    return world_.has_secret &&
           (world_.sets_may_have_strayed || (world_.is_replicated() && record.has_lapsed));
}

Bounds Promises::for_hardware(Seat seat) const {
    const Record& record = record_of(seat);
    return {may_be_withheld(record) ? Level::none
                                    : record.since(std::min(record.in_hardware, record.in_policy)).least,
            record.since(record.in_hardware).most};
}

bool Promises::policy_may_say(Seat seat, Level level) const {
    const Record& record = record_of(seat);
    return record.was_asked_since(record.in_policy, level) ||
           (may_be_withheld(record) && level < record.since(record.in_policy).most);
}

}  // namespace weft::soak
