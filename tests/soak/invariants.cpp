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

void Invariants::note_sending(const Machine& machine, const wire::Header& set) {
    sendings_[id_of(set)] = {&machine, world_.loop.now()};
}

void Invariants::check(const sim::AppliedSet& set) {
    const auto sending = sendings_.find(id_of(set.header));
    if (sending == sendings_.end()) {
        follow_hardware();
        return;
    }
    const auto [sender, sent_at] = sending->second;
    promises_.note_set(*sender, world_.hardware()[set.arrival].node);
    last_written_[sender] = world_.loop.now();
    const std::vector<std::string> faults = compare(sender);
    if (faults.empty()) return;
    const bool was_overtaken = std::ranges::any_of(
        last_written_, [&](const auto& entry) { return entry.first != sender && entry.second > sent_at; });
    if (was_overtaken || last_cabled_ >= sent_at) {
        ++excuses_;
        world_.trail.note("excused, since {} had sent it already: {}", sender->name(), faults.front());
    } else {
        world_.trail.fail("{}, by a Set of {}", faults.front(), sender->name());
    }
}

// What has changed for the worse since the last time.
std::vector<std::string> Invariants::compare(const Machine* sender) {
    std::vector<std::string> faults;
    for (std::size_t host = 0; host < hosts_.size(); ++host) {
        compare_keys(host, sender, faults);
        compare_indices(host, sender, faults);
    }
    compare_lids(faults);
    promises_.follow_hardware();
    return faults;
}

void Invariants::compare_keys(std::size_t host, const Machine* sender, std::vector<std::string>& faults) {
    Link& link = hosts_[host];
    const std::string& name = world_.hosts[host].name;
    bool joins_a_rival = false;
    for (std::size_t index = 0; index < tenants.size(); ++index) {
        const Level level = world_.usable(host, tenants.at(index).key);
        if (level <= std::exchange(link.usable.at(index), level) || sender == nullptr) continue;
        joins_a_rival = joins_a_rival || tenants.at(index).is_in_files();
        if (const Level most = promises_.most_from(*sender, {host, index}); level > most)
            faults.push_back(fmt::format("isolation: {} becomes {}, but may be {}",
                                         world_.name_of({host, index}), to_string(level), to_string(most)));
    }
    const auto is_in_both = [&](auto level_of) {
        return std::ranges::count_if(tenants, [&](const Tenant& tenant) {
                   return tenant.is_in_files() && (world_.*level_of)(host, tenant.key) != Level::none;
               }) > 1;
    };
    if (joins_a_rival && (is_in_both(&World::held) || is_in_both(&World::admitted)))
        faults.push_back(fmt::format("isolation: {} is in its old and its new tenant at once", name));

    const bool is_open = world_.usable(host, default_partition) == Level::full;
    link.was_opened =
        world_.storm.has_stranger_written && (link.was_opened || (is_open && sender == nullptr));
    if (is_open && !link.is_open && !link.was_opened &&
        std::ranges::count(world_.machines, name, &Machine::name) == 0)
        faults.push_back(fmt::format("isolation: {} becomes a full member of the default partition", name));
    link.is_open = is_open;
}

// A host that has taken the cable of one that is missing may be that one with a forged GUID, and so is a
// member only where that one is.
bool Invariants::is_held_down_by_cable(Seat seat, const Machine* sender) const {
    const policy::PolicyPtr policy = sender != nullptr ? sender->manager().policy() : nullptr;
    if (!policy || !policy->intent.doubts.on_cable_of.contains(world_.hosts[seat.host].guid)) return false;
    const Guid missing = policy->intent.doubts.on_cable_of.at(world_.hosts[seat.host].guid);
    const std::size_t holder = std::ranges::find(world_.hosts, missing, &Host::guid) - world_.hosts.begin();
    return world_.hosts.at(holder).former_cables.contains(*world_.port_of(seat.host).peer) &&
           promises_.least({holder, seat.tenant}) == Level::none;
}

void Invariants::compare_indices(std::size_t host, const Machine* sender, std::vector<std::string>& faults) {
    const std::vector<PKey>& table = world_.port_of(host).pkeys;
    std::vector<PKey>& before = hosts_[host].table;
    if (!world_.is_running(host)) {
        before.clear();
        return;
    }
    const std::vector<PKey>& guard = world_.hardware()[*world_.port_of(host).peer].pkeys;
    if (before == table && hosts_[host].guard == guard) return;
    const std::vector<PKey> guard_before = std::exchange(hosts_[host].guard, guard);
    // One that holds, or is told to accept the ports, takes from a host only what its switch port does not
    // admit anyway.
    const auto was_usable = [&](PKey key) { return level_in(guard_before, key) != Level::none; };
    const bool holds = sender != nullptr && sender->is_on_hold();
    for (std::size_t index = 0; index < before.size(); ++index) {
        const PKey key = before[index].base();
        if (!key.is_valid()) continue;
        const bool stays = table[index].base() == key;
        if (holds ? !was_usable(key) || (stays && world_.admitted(host, key) != Level::none) : stays)
            continue;
        const std::size_t tenant = std::ranges::find(tenants, key, &Tenant::key) - tenants.begin();
        const bool is_member = tenant == tenants.size()
                                   ? was_usable(key) || !promises_.are_ports_being_accepted
                                   : promises_.least({host, tenant}) != Level::none &&
                                         !is_held_down_by_cable({host, tenant}, sender);
        if (is_member)
            faults.push_back(
                fmt::format("stability: key {} leaves index {} of {}, which is running and a member", key,
                            index, world_.hosts[host].name));
    }
    before = table;
}

void Invariants::compare_lids(std::vector<std::string>& faults) {
    const sim::Hardware& hardware = world_.hardware();
    for (const sim::Node& node : hardware.nodes()) {
        const sim::PortIndex port = *node.all_ports().begin();
        if (!carries_traffic(hardware, node)) {
            running_addresses_.erase(port);
            continue;
        }
        const Lid lid = hardware[port].info.lid;
        Address& address = running_addresses_.try_emplace(port, Address{lid}).first->second;
        if (address.lid != lid && address.lid != Lid{} && !address.was_shared) {
            faults.push_back(fmt::format("stability: the LID of {} goes from {} to {} while it runs",
                                         node.description, address.lid, lid));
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
