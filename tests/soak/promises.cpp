#include "soak/promises.hpp"

#include <algorithm>
#include <utility>

namespace weft::soak {
namespace {

bool is_among(const std::vector<std::string>& labels, const std::string& name, Guid guid) {
    return std::ranges::any_of(labels, [&](const std::string& label) {
        return label.starts_with(name) || label == to_string(guid);
    });
}

void raise_to(Promises::Knowledge& known, const Promises::Knowledge& other) {
    std::ranges::transform(known, other, known.begin(), std::ranges::max);
}

void lower_to(Promises::Knowledge& known, const Promises::Knowledge& other) {
    std::ranges::transform(known, other, known.begin(), std::ranges::min);
}

}  // namespace

std::pair<Level, Level> Promises::Record::since(std::size_t oldest) const {
    std::pair bounds{Level::full, Level::none};
    for (const std::optional<Level> level : std::span{asked}.subspan(oldest)) {
        if (level) bounds = {std::min(bounds.first, *level), std::max(bounds.second, *level)};
    }
    return bounds;
}

Promises::Promises(World& world)
    : world_(world),
      records_(world.seats.size()),
      known_(world.machines.size(), Knowledge(records_.size())),
      suspected_(known_) {}

Wish Promises::ask(Seat seat, Level level) {
    Record& record = record_of(seat);
    record.asked.emplace_back(level);
    return {seat, level, record.asked.size() - 1, record.asked.size() - 1};
}

Promises::UnderWay::UnderWay(Promises& promises, Wishes& wishes, const Machine& machine)
    : promises_(promises), wishes_(wishes) {
    for (Wish& wish : wishes) {
        std::multiset<std::size_t>& open = promises_.record_of(wish.seat).under_way;
        open.insert(wish.number);
        wish.oldest_rival = *open.begin();
        wish.is_removal =
            machine.has_role(sm::Role::master) && promises.world_.granted(machine, wish.seat) > wish.level;
    }
}

Promises::UnderWay::~UnderWay() {
    for (const Wish& wish : wishes_) promises_.record_of(wish.seat).under_way.extract(wish.number);
}

void Promises::refused(const Wishes& wishes) {
    for (const Wish& wish : wishes) record_of(wish.seat).asked[wish.number].reset();
}

std::vector<std::size_t> Promises::managers_that_have(const Machine& master,
                                                      const policy::Outcome& outcome) const {
    std::vector<std::size_t> managers{world_.index_of(master)};
    const std::vector<election::SmRecord> others = master.manager().status().subnet.others;
    for (const Machine& machine : world_.machines) {
        if (world_.is_replicated() &&
            std::ranges::count(others, machine.guid(), &election::SmRecord::guid) > 0 &&
            !is_among(outcome.unreplicated, machine.name(), machine.guid()))
            managers.push_back(world_.index_of(machine));
    }
    return managers;
}

void Promises::acknowledged_removal(const Wish& wish, const Machine& by, const policy::Outcome& outcome) {
    Record& record = record_of(wish.seat);
    const Host& host = world_.hosts[wish.seat.host];
    std::size_t& known = known_[world_.index_of(by)][index_of(wish.seat)];
    known = std::max(known, wish.oldest_rival);
    record.removed = std::max(record.removed, wish.oldest_rival);
    record.shown_since_removal = world_.usable(wish.seat.host, tenants.at(wish.seat.tenant).key);
    const bool is_in_reply = std::ranges::count(outcome.ports, host.guid, &policy::PortChange::guid) > 0;
    if (is_in_reply && !is_among(outcome.pending, host.name, host.guid) &&
        !world_.storm.has_stranger_written &&
        record.shown_since_removal > record.since(wish.oldest_rival).second &&
        wish.number + 1 == record.asked.size())
        world_.trail.fail("isolation: the reply says that {} is out, and it is not",
                          world_.name_of(wish.seat));
}

void Promises::acknowledged(const Wishes& wishes, const Machine& by, const policy::Outcome& outcome) {
    if (!outcome.written) return;
    const std::vector<std::size_t> managers = managers_that_have(by, outcome);
    for (const Wish& wish : wishes) {
        Record& record = record_of(wish.seat);
        record.answered = std::max(record.answered, wish.number);
        if (wish.is_removal) acknowledged_removal(wish, by, outcome);
        if (managers.size() == world_.machines.size() && world_.granted(by, wish.seat) == wish.level)
            record.everywhere = std::max(record.everywhere, wish.oldest_rival);
    }
    for (const std::size_t manager : managers) raise_to(known_[manager], known_to(by));
    const Lid lid = world_.network.lid({by.name()});
    for (const auto& [node, route] : world_.routes_from(world_.port_of(by))) {
        if (master_sm_lid_of(node) == lid) marks_[node] = {&by, lid, known_to(by)};
    }
}

void Promises::overruled() {
    for (const Seat seat : world_.seats) {
        for (const Level level : {Level::none, Level::full}) ask(seat, level);
    }
}

void Promises::settled(Seat seat, Level level) {
    Record& record = record_of(seat);
    // A manager that is down may have a wish that never reached the others, and bring it back.
    if (!std::ranges::all_of(world_.machines, &Machine::is_running)) return;
    record.answered = record.removed = record.everywhere = record.running = ask(seat, level).number;
    for (Knowledge& known : known_) known[index_of(seat)] = record.removed;
}

Promises::Knowledge Promises::known_to_all() const {
    Knowledge all = known_.front();
    for (const Knowledge& known : known_) lower_to(all, known);
    return all;
}

Promises::Moment Promises::moment_of(const Machine& machine) const {
    Moment moment{known_to(machine)};
    for (const Seat seat : world_.seats) {
        const Level shown = world_.usable(seat.host, tenants.at(seat.tenant).key);
        const auto [least, most] = record_of(seat).since(record_of(seat).answered);
        const bool is_known = world_.is_running(seat.host) && least == most;
        moment.shown.push_back(is_known ? std::optional{shown} : std::nullopt);
    }
    return moment;
}

// A port that is as the copy knew it cannot show that it has gained a key and lost it again.
void Promises::set_back(const Machine& machine, const Moment& old) {
    forget(machine, old.known);
    const Moment now = moment_of(machine);
    for (std::size_t seat = 0; seat < records_.size(); ++seat) {
        if (!old.shown[seat] || old.shown[seat] == now.shown[seat]) records_[seat].running = 0;
    }
}

void Promises::forget(const Machine& machine, const Knowledge& left) {
    lower_to(known_[world_.index_of(machine)], left);
    lower_to(suspected_[world_.index_of(machine)], left);
    std::erase_if(marks_, [&](const auto& entry) { return entry.second.master == &machine; });
}

void Promises::damaged(const Machine& machine) {
    const Knowledge lost = known_to_all();
    forget(machine, Knowledge(records_.size()));
    suspected_[world_.index_of(machine)] = lost;
}

void Promises::wiped(const Machine& machine) {
    wiped_[&machine] = known_to_all();
    forget(machine, Knowledge(records_.size()));
}

void Promises::rewritten() {
    marks_.clear();
    for (Record& record : records_) record.running = 0;
}

Lid Promises::master_sm_lid_of(sim::NodeIndex node) const {
    return world_.hardware()[*world_.hardware()[node].all_ports().begin()].info.sm_lid;
}

void Promises::note_set(const Machine& sender, sim::NodeIndex node) {
    Knowledge& suspected = suspected_[world_.index_of(sender)];
    // Whoever follows another manager takes its word.
    for (const Machine& other : world_.machines) {
        if (&other == &sender) continue;
        std::ranges::fill(suspected_[world_.index_of(other)], 0);
        wiped_.erase(&other);
    }
    const auto mark = marks_.find(node);
    if (mark != marks_.end() && mark->second.master != &sender &&
        mark->second.lid != world_.network.lid({sender.name()}))
        raise_to(suspected, mark->second.known);
    if (!world_.hardware()[node].is_switch()) return;
    const auto wiped = wiped_.extract(&sender);
    const auto shows_tenant = [&](Seat seat) {
        return world_.is_running(seat.host) &&
               world_.hardware()[*world_.port_of(seat.host).peer].node == node &&
               world_.admitted(seat.host, tenants.at(seat.tenant).key) != Level::none;
    };
    if (!wiped) return;
    if (std::ranges::any_of(world_.seats, shows_tenant)) {
        raise_to(suspected, wiped.mapped());
        return;
    }
    // For all that it can tell, this is a first start.
    for (Record& record : records_) record.running = 0;
}

void Promises::follow_hardware() {
    std::erase_if(marks_,
                  [this](const auto& entry) { return master_sm_lid_of(entry.first) != entry.second.lid; });
    for (const Seat seat : world_.seats) {
        Record& record = record_of(seat);
        const Level shown = world_.usable(seat.host, tenants.at(seat.tenant).key);
        record.shown_since_removal = std::max(record.shown_since_removal, shown);
        if (!world_.is_running(seat.host)) {
            record.running = 0;
            continue;
        }
        const auto mark = marks_.find(world_.hardware()[*world_.port_of(seat.host).peer].node);
        if (mark == marks_.end()) continue;
        const std::size_t removal = mark->second.known[index_of(seat)];
        if (shown <= record.since(removal).second) record.running = std::max(record.running, removal);
    }
}

Level Promises::most_from(const Machine& machine, Seat seat) const {
    const Record& record = record_of(seat);
    const std::size_t suspected = suspected_[world_.index_of(machine)][index_of(seat)];
    // One that holds gives a port back what it was found with.
    const Level kept = machine.is_on_hold() ? record.shown_since_removal : Level::none;
    return std::max(kept,
                    std::min(record.since(std::max(known_to(machine)[index_of(seat)], record.running)).second,
                             std::max(record.since(suspected).second, record.shown_since_removal)));
}

}  // namespace weft::soak
