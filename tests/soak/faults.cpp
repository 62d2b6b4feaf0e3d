#include "soak/faults.hpp"

#include <set>

#include "sim/garbage.hpp"

namespace weft::soak {

std::vector<Faults::Cable> Faults::cables() const {
    std::vector<Cable> all;
    for (const sim::PortIndex port : world_.hardware().ports().indices()) {
        if (const auto peer = world_.hardware()[port].peer; peer > port) all.emplace_back(port, *peer);
    }
    return all;
}

void Faults::pull(Cable cable) {
    const sim::Hardware& hardware = world_.hardware();
    world_.trail.note("unplug {} - {}", hardware.name_of(cable.first), hardware.name_of(cable.second));
    world_.network.unplug(world_.name_of(cable.first));
    pulled_.push_back(cable);
}

void Faults::put_back(Cable cable) {
    const sim::Hardware& hardware = world_.hardware();
    world_.trail.note("plug {} - {}", hardware.name_of(cable.first), hardware.name_of(cable.second));
    world_.network.connect(world_.name_of(cable.first), world_.name_of(cable.second));
    std::erase(pulled_, cable);
    invariants_.note_new_cable();
}

void Faults::pull_cable() {
    if (const std::vector<Cable> all = cables(); !all.empty() && pulled_.size() < 3)
        pull(world_.chance.among(all));
}

void Faults::put_cable_back() {
    if (!pulled_.empty()) put_back(world_.chance.among(pulled_));
}

void Faults::flap_link() {
    const std::vector<Cable> all = cables();
    if (all.empty()) return;
    pull(world_.chance.among(all));
    put_back(pulled_.back());
}

void Faults::swap_hosts() {
    const sim::PortIndex one = world_.chance.among(world_.hosts).port;
    const sim::PortIndex other = world_.chance.among(world_.hosts).port;
    const std::optional<sim::PortIndex> ones_place = world_.hardware()[one].peer;
    const std::optional<sim::PortIndex> others_place = world_.hardware()[other].peer;
    if (one == other || !ones_place || !others_place) return;
    for (const Machine& machine : world_.machines) {
        const sim::PortIndex port = world_.port_of(machine);
        if ((port == one || port == other) && machine.is_in_a_pass())
            invariants_.excuse("a manager's cable is moved in the middle of a pass");
    }
    pull({one, *ones_place});
    pull({other, *others_place});
    pulled_.resize(pulled_.size() - 2);
    put_back({one, *others_place});
    put_back({other, *ones_place});
}

void Faults::split() {
    merge();
    const sim::Hardware& hardware = world_.hardware();
    std::set<sim::NodeIndex> side;
    for (const std::string& name : world_.switches) {
        if (world_.chance.happens(0.5)) side.insert(hardware.node_named(name));
    }
    for (const auto& [one, other] : cables()) {
        if (hardware.node_of(one).is_switch() &&
            side.contains(hardware[one].node) != side.contains(hardware[other].node))
            pull({one, other});
    }
}

void Faults::merge() {
    while (!pulled_.empty()) put_back(pulled_.back());
}

void Faults::reboot_switch() {
    const std::string& name = world_.chance.among(world_.switches);
    world_.trail.note("reboot {}", name);
    world_.network.reboot(name);
}

void Faults::reboot_host() {
    const std::string& name = world_.chance.among(world_.hosts).name;
    for (Machine& machine : world_.machines) {
        if (machine.name() == name) crash(machine);
    }
    world_.trail.note("reboot {}", name);
    world_.network.reboot(name);
}

void Faults::silence_or_wake_node() {
    if (silent_) {
        world_.trail.note("{} answers again", *silent_);
        world_.network.silence(*std::exchange(silent_, std::nullopt), false);
        return;
    }
    silent_ = world_.chance.happens(0.5) ? world_.chance.among(world_.switches)
                                         : world_.chance.among(world_.hosts).name;
    world_.trail.note("{} goes silent", *silent_);
    world_.network.silence(*silent_);
}

void Faults::change_weather() {
    const auto share = [&] { return world_.chance.one_of({0.0, 0.0, 0.0, 0.003, 0.02, 0.1}); };
    const sim::Loss loss{share(), share(), world_.chance.one_of({0.0, 0.3, 1.0})};
    const sim::Mischief mischief{.late = share(), .duplicated = share(), .malformed = share()};
    world_.trail.note(
        "lost: {} of requests, {} of answers, {} of traps; late {}, duplicated {}, malformed {}",
        loss.requests, loss.responses, loss.traps, mischief.late, mischief.duplicated, mischief.malformed);
    world_.network.set_loss(loss);
    world_.network.set_mischief(mischief);
}

void Faults::send_garbage() {
    const Host& host = world_.chance.among(world_.hosts);
    const std::string& target = world_.chance.among(world_.machines).name();
    world_.trail.note("{} sends garbage to {}", host.name, target);
    const Lid lid = world_.network.lid({target});
    for (int left = 16; left > 0; --left) {
        const wire::Mad mad = sim::garbage_for_a_manager(world_.chance);
        const mad::Address address =
            mad.header().is_smp() ? mad::Address{.lid = lid} : mad::Address::general_services(lid, 0);
        world_.network.post(host.port, {address, mad}, wire::mad_size);
    }
}

void Faults::crash(Machine& machine) {
    if (machine.is_running()) world_.trail.note("crash the manager on {}", machine.name());
    machine.crash();
}

void Faults::start(Machine& machine) {
    if (machine.is_running()) return;
    world_.trail.note("start the manager on {}", machine.name());
    const Result<> started = machine.start();
    if (started) {
        promises_.started(machine);
    } else if (machine.has_full_disk()) {
        world_.trail.note("it refuses: {}", started.error().message);
    } else {
        world_.trail.fail("the manager on {} does not start: {}", machine.name(), started.error().message);
    }
}

void Faults::crash_manager() {
    Machine& machine = world_.chance.among(world_.machines);
    crash(machine);
    if (world_.chance.happens(0.4)) start(machine);
}

void Faults::start_manager() {
    start(world_.chance.among(world_.machines));
}

void Faults::stop_manager() {
    Machine& machine = world_.chance.among(world_.machines);
    if (!machine.is_running()) return;
    world_.trail.note("stop the manager on {}", machine.name());
    machine.stop();
}

void Faults::fill_or_free_disk() {
    Machine& machine = world_.chance.among(world_.machines);
    machine.set_disk_full(!machine.has_full_disk());
    world_.trail.note("the disk of {} {}", machine.name(), machine.has_full_disk() ? "is full" : "has room");
}

void Faults::end_all() {
    merge();
    if (silent_) silence_or_wake_node();
    world_.network.set_loss({});
    world_.network.set_mischief({});
    for (Machine& machine : world_.machines) machine.set_disk_full(false);
    world_.trail.note("the faults end");
}

}  // namespace weft::soak
