#include "soak/invariants.hpp"

#include <algorithm>

namespace weft::soak {
namespace {

bool carries_traffic(const sim::Hardware& hardware, const sim::Node& node) {
    // NOLINTNEXTLINE(readability-use-anyofallof): a range of ids is no std::ranges::range
    for (const sim::PortIndex port : node.all_ports()) {
        if (hardware[port].peer && hardware[port].is_active()) return true;
    }
    return false;
}

}  // namespace

void Invariants::check() {
    note_overtaken_passes();
    for (const Seat seat : world_.seats) promises_.follow_hardware(seat);
    for (std::size_t host = 0; host < world_.hosts.size(); ++host) {
        if (world_.is_running(host) && !is_excused_) {
            check_isolation(host);
            check_default_partition(host);
            check_key_indices(host);
        } else {
            running_tables_[host].clear();
        }
    }
    check_lids();
}

bool Invariants::has_rival(const Machine& machine) const {
    return std::ranges::any_of(world_.machines, [&](const Machine& other) {
        return &other != &machine && other.claims_the_fabric();
    });
}

void Invariants::note_overtaken_passes() {
    for (const Machine& machine : world_.machines) {
        if (machine.is_in_a_pass() && !world_.hardware()[world_.port_of(machine)].peer && has_rival(machine))
            overtaken_passes_[&machine] = machine.passes();
    }
}

void Invariants::note_new_cable() {
    for (const Machine& machine : world_.machines) {
        if (!machine.is_in_a_pass()) continue;
        const auto overtaken = overtaken_passes_.find(&machine);
        const bool was_overtaken =
            overtaken != overtaken_passes_.end() && overtaken->second == machine.passes();
        if (was_overtaken || has_rival(machine)) surprised_passes_[&machine] = machine.passes();
    }
}

void Invariants::note_write(const Machine& machine) {
    const auto surprised = surprised_passes_.find(&machine);
    if (surprised == surprised_passes_.end()) return;
    if (surprised->second == machine.passes()) excuse("two masters meet in the middle of a pass");
    surprised_passes_.erase(surprised);
}

void Invariants::excuse(std::string_view reason) {
    world_.sets_may_have_strayed = true;
    if (!std::exchange(is_excused_, true)) world_.trail.note("only convergence is promised: {}", reason);
}

void Invariants::check_isolation(std::size_t host) {
    unsigned held_of_rivals = 0;
    unsigned admitted_to_rivals = 0;
    for (std::size_t index = 0; index < tenants.size(); ++index) {
        const Tenant& tenant = tenants.at(index);
        const Level held = world_.held(host, tenant.key);
        const Level admitted = world_.admitted(host, tenant.key);
        const Level most = promises_.for_hardware({host, index}).most;
        if (std::max(held, admitted) > most) {
            world_.trail.fail(
                "isolation: {} is {} by its own table and {} by its switch port's, but may be {}",
                world_.name_of({host, index}), to_string(held), to_string(admitted), to_string(most));
        }
        if (tenant.is_in_files() && held != Level::none) ++held_of_rivals;
        if (tenant.is_in_files() && admitted != Level::none) ++admitted_to_rivals;
    }
    if (held_of_rivals > 1 || admitted_to_rivals > 1)
        world_.trail.fail("isolation: {} is in its old and its new tenant at once", world_.hosts[host].name);
}

// A full member could talk to everyone.
void Invariants::check_default_partition(std::size_t host) {
    const std::string& name = world_.hosts[host].name;
    const Level level =
        std::max(world_.held(host, default_partition), world_.admitted(host, default_partition));
    if (level == Level::full && std::ranges::count(world_.machines, name, &Machine::name) == 0)
        world_.trail.fail("isolation: {} is a full member of the default partition", name);
}

void Invariants::check_key_indices(std::size_t host) {
    const std::vector<PKey>& table = world_.port_of(host).pkeys;
    std::vector<PKey>& before = running_tables_[host];
    if (before == table) return;
    for (std::size_t index = 0; index < before.size(); ++index) {
        const PKey key = before[index].base();
        if (!key.is_valid() || table[index].base() == key) continue;
        const std::size_t tenant = std::ranges::find(tenants, key, &Tenant::key) - tenants.begin();
        // No model says when a bystander's key may be withheld, which takes another manager's writes or stray
        // ones.
        const bool must_stay =
            tenant < tenants.size()
                ? promises_.for_hardware({host, tenant}).least != Level::none
                : key == default_partition ||
                      !(world_.is_replicated() || (world_.has_secret && world_.sets_may_have_strayed));
        if (must_stay) {
            world_.trail.fail("stability: key {} has left index {} of {}, which is running and a member", key,
                              index, world_.hosts[host].name);
        }
    }
    before = table;
}

void Invariants::check_lids() {
    const sim::Hardware& hardware = world_.hardware();
    for (const sim::Node& node : hardware.nodes()) {
        const sim::PortIndex port = *node.all_ports().begin();
        if (!carries_traffic(hardware, node)) {
            running_addresses_.erase(port);
            continue;
        }
        const Lid lid = hardware[port].info.lid;
        Address& address = running_addresses_.try_emplace(port, Address{lid}).first->second;
        if (address.lid != lid && address.lid != Lid{} && !address.was_shared && !is_excused_) {
            world_.trail.fail("stability: the LID of {} has gone from {} to {} while it runs",
                              node.description, address.lid, lid);
        }
        if (address.lid != lid) address = {lid};
    }
    for (auto& [port, address] : running_addresses_) {
        for (const auto& [other, others_address] : running_addresses_) {
            if (other != port &&
                (hardware[other].answers_to(address.lid) || hardware[port].answers_to(others_address.lid)))
                address.was_shared = true;
        }
    }
}

}  // namespace weft::soak
