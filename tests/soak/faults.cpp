#include "soak/faults.hpp"

#include <algorithm>
#include <fstream>
#include <set>

#include "sim/garbage.hpp"

namespace weft::soak {
namespace {

// Less than any real link takes to train.
constexpr Duration time_to_move_a_cable = 500ms;

void flip_bit(const std::filesystem::path& path, sim::Random& random) {
    std::fstream file{path, std::ios::in | std::ios::out | std::ios::binary};
    std::string bytes{std::istreambuf_iterator<char>{file}, {}};
    // With another header it is a newer Weft's file, or another program's, and the manager says so and stops.
    constexpr std::size_t header_size = 100;
    // Most of a small database is zeros that mean nothing.
    const std::size_t at = bytes.find_first_not_of('\0', header_size + random.below(bytes.size() + 1));
    if (at != std::string::npos)
        file.seekp(static_cast<std::streamoff>(at)).put(static_cast<char>(bytes[at] ^ 1 << random.below(8)));
}

}  // namespace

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
        pull(world_.random.among(all));
}

void Faults::put_cable_back() {
    if (!pulled_.empty()) put_back(world_.random.among(pulled_));
}

void Faults::flap_link() {
    const std::vector<Cable> all = cables();
    if (all.empty()) return;
    pull(world_.random.among(all));
    put_back(pulled_.back());
}

void Faults::swap_hosts() {
    const sim::PortIndex one = world_.random.among(world_.hosts).port;
    const sim::PortIndex other = world_.random.among(world_.hosts).port;
    const std::optional<sim::PortIndex> ones_place = world_.hardware()[one].peer;
    const std::optional<sim::PortIndex> others_place = world_.hardware()[other].peer;
    if (one == other || !ones_place || !others_place) return;
    pull({one, *ones_place});
    pull({other, *others_place});
    pulled_.resize(pulled_.size() - 2);
    for (Host& host : world_.hosts) {
        if (host.port == one || host.port == other)
            host.former_cables.insert(host.port == one ? *ones_place : *others_place);
    }
    invariants_.follow_hardware();
    const auto is_moved = [&](const Machine& machine) {
        return world_.port_of(machine) == one || world_.port_of(machine) == other;
    };
    if (std::ranges::any_of(world_.machines, is_moved)) world_.loop.run_for(time_to_move_a_cable);
    put_back({one, *others_place});
    put_back({other, *ones_place});
}

void Faults::split() {
    merge();
    const sim::Hardware& hardware = world_.hardware();
    std::set<sim::NodeIndex> side;
    for (const std::string& name : world_.switches) {
        if (world_.random.happens(0.5)) side.insert(hardware.node_named(name));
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
    const std::string& name = world_.random.among(world_.switches);
    world_.trail.note("reboot {}", name);
    world_.network.reboot(name);
}

void Faults::reboot_host() {
    const std::string& name = world_.random.among(world_.hosts).name;
    for (Machine& machine : world_.machines) {
        if (machine.name() == name) crash(machine);
    }
    if (stranger_ && stranger_->host().name == name) stranger_.reset();
    world_.trail.note("reboot {}", name);
    world_.network.reboot(name);
}

void Faults::silence_or_wake_node() {
    if (silent_) {
        world_.trail.note("{} answers again", *silent_);
        world_.network.silence(*std::exchange(silent_, std::nullopt), false);
        return;
    }
    silent_ = world_.random.happens(0.5) ? world_.random.among(world_.switches)
                                         : world_.random.among(world_.hosts).name;
    world_.trail.note("{} goes silent", *silent_);
    world_.network.silence(*silent_);
}

// Not an agent that lies, by ignoring a Set or masking an answer: no manager could keep the invariants there.
void Faults::upset_or_mend_agent() {
    using enum sim::Misbehaviour::Kind;
    using enum wire::AttributeId;
    if (upset_) {
        world_.trail.note("{} behaves again", *upset_);
        world_.network.mend(*std::exchange(upset_, std::nullopt));
        return;
    }
    sim::Random& random = world_.random;
    upset_ = random.happens(0.7) ? random.among(world_.switches) : random.among(world_.hosts).name;
    const sim::Misbehaviour fault{
        random.one_of({slow, busy, refusing, silent, lagging, complaining, mute}),
        random.one_of({node_description, node_info, switch_info, port_info, pkey_table,
                       linear_forwarding_table, multicast_forwarding_table}),
        random.one_of({wire::Method::get, wire::Method::set})};
    world_.trail.note("{} is {} for method {} of attribute {:#x}", *upset_,
                      sim::misbehaviour_names.at(static_cast<std::size_t>(fault.kind)),
                      static_cast<unsigned>(*fault.method), static_cast<unsigned>(*fault.attribute));
    world_.network.misbehave(*upset_, fault);
}

void Faults::change_weather() {
    const auto share = [&] { return world_.random.one_of({0.0, 0.0, 0.0, 0.003, 0.02, 0.1}); };
    const sim::Loss loss{share(), share(), world_.random.one_of({0.0, 0.3, 1.0})};
    const sim::MadFaults mad_faults{.late = share(), .duplicated = share(), .malformed = share()};
    world_.trail.note(
        "lost: {} of requests, {} of answers, {} of traps; late {}, duplicated {}, malformed {}",
        loss.requests, loss.responses, loss.traps, mad_faults.late, mad_faults.duplicated,
        mad_faults.malformed);
    world_.network.set_loss(loss);
    world_.network.set_mad_faults(mad_faults);
}

void Faults::send_garbage() {
    const Host& host = world_.random.among(world_.hosts);
    const std::string& target = world_.random.among(world_.machines).name();
    world_.trail.note("{} sends garbage to {}", host.name, target);
    const Lid lid = world_.network.lid({target});
    for (int left = 16; left > 0; --left) {
        const wire::Mad mad = sim::garbage_for_a_manager(world_.random);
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
    if (!started)
        world_.trail.fail("the manager on {} does not start: {}", machine.name(), started.error().message);
}

void Faults::crash_manager() {
    Machine& machine = world_.random.among(world_.machines);
    crash(machine);
    if (world_.random.happens(0.4)) start(machine);
}

void Faults::start_manager() {
    start(world_.random.among(world_.machines));
}

void Faults::stop_manager() {
    Machine& machine = world_.random.among(world_.machines);
    if (!machine.is_running()) return;
    world_.trail.note("stop the manager on {}", machine.name());
    machine.stop();
}

void Faults::fill_or_free_disk() {
    Machine& machine = world_.random.among(world_.machines);
    world_.storm.has_filled_disk = true;
    machine.set_disk_full(!machine.has_full_disk());
    world_.trail.note("the disk of {} {}", machine.name(), machine.has_full_disk() ? "is full" : "has room");
}

void Faults::freeze_or_thaw_manager() {
    const auto frozen = std::ranges::find_if(world_.machines, &Machine::is_frozen);
    Machine& machine = frozen != world_.machines.end() ? *frozen : world_.random.among(world_.machines);
    if (!machine.is_running()) return;
    world_.trail.note("{} the manager on {}", machine.is_frozen() ? "thaw" : "freeze", machine.name());
    machine.is_frozen() ? machine.thaw() : machine.freeze();
}

void Faults::copy_state() {
    Machine& machine = world_.random.among(world_.machines);
    if (!exists(machine.state_folder() / "state.db")) return;
    world_.trail.note("copy the state of {}", machine.name());
    copy_ = std::make_unique<Copy>(&machine, promises_.moment_of(machine));
    copy(machine.state_folder(), copy_->folder.path());
}

void Faults::lose_state() {
    // One that was never enrolled and has lost its state is any stranger.
    if (world_.has_unenrolled_standbys()) return;
    const bool restores = copy_ && world_.random.happens(0.4);
    Machine& machine = restores ? *copy_->machine : world_.random.among(world_.machines);
    const std::filesystem::path database = machine.state_folder() / "state.db";
    if (!exists(database)) return;
    crash(machine);
    world_.storm.has_lost_state = true;
    if (restores) {
        world_.trail.note("the state of {} goes back to the copy", machine.name());
        remove_all(machine.state_folder());
        copy(copy_->folder.path(), machine.state_folder());
        promises_.set_back(machine, copy_->moment);
    } else if (world_.random.happens(0.4)) {
        world_.trail.note("the state of {} is lost", machine.name());
        remove_all(machine.state_folder());
        promises_.wiped(machine);
    } else {
        const bool is_emptied = world_.random.happens(0.3);
        world_.trail.note("state.db of {} {}", machine.name(),
                          is_emptied ? "is emptied" : "has a bit flipped");
        is_emptied ? resize_file(database, 0) : flip_bit(database, world_.random);
        promises_.damaged(machine);
    }
    if (world_.random.happens(0.6)) start(machine);
}

void Faults::start_or_stop_stranger() {
    const Host& host = stranger_ ? stranger_->host() : world_.random.among(world_.hosts);
    if (std::ranges::count(world_.machines, host.name, &Machine::name) > 0) return;
    world_.trail.note("{} a stranger on {}", stranger_ ? "stop" : "start", host.name);
    if (stranger_) {
        stranger_.reset();
    } else {
        stranger_.emplace(world_, host);
    }
}

void Faults::let_stranger_lead() {
    if (!stranger_) start_or_stop_stranger();
    if (!stranger_) return;
    for (Machine& machine : world_.machines) crash(machine);
    world_.loop.run_for(2s);
    if (stranger_->seize()) promises_.rewritten();
    world_.loop.run_for(2s);
}

void Faults::end_all() {
    if (stranger_) start_or_stop_stranger();
    for (Machine& machine : world_.machines) machine.thaw();
    merge();
    if (silent_) silence_or_wake_node();
    if (upset_) upset_or_mend_agent();
    world_.network.set_loss({});
    world_.network.set_mad_faults({});
    for (Machine& machine : world_.machines) machine.set_disk_full(false);
    world_.trail.note("the faults end");
}

}  // namespace weft::soak
