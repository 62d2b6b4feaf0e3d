#include "lids/assign.hpp"

#include <algorithm>
#include <deque>
#include <unordered_map>
#include <unordered_set>

#include "base/text.hpp"
#include "fabric/cables.hpp"
#include "fabric/changes.hpp"
#include "fabric/names.hpp"

namespace weft::lids {
namespace {

using fabric::Fabric;
using fabric::LidLease;
using fabric::PortIndex;

Lid highest_lid_in_every_table(const Fabric& fabric) {
    Lid highest = last_unicast_lid;
    for (const fabric::NodeIndex node : fabric.switches()) {
        const unsigned capacity = fabric[node].forwarding_capacity;
        if (capacity > 0) highest = std::min(highest, Lid{capacity - 1});
    }
    return highest;
}

// The manager, then the switches, then each switch's hosts together. Routes to one switch then lie in few
// table blocks, so a change rewrites few.
std::vector<PortIndex> in_numbering_order(const Fabric& fabric) {
    std::vector<PortIndex> ports = fabric.end_ports();
    std::ranges::sort(ports, {}, [&](PortIndex port) {
        return std::tuple{port != fabric.manager_port(), !fabric.node_of(port).is_switch(),
                          fabric.id_of(fabric[port].peer.value_or(port)), fabric.id_of(port)};
    });
    return ports;
}

class Assigner {
public:
    Assigner(const Fabric& fabric, std::span<const LidLease> leases, std::uint8_t lmc)
        : fabric_(fabric), leases_(leases), lmc_(lmc), lids_(fabric.ports().size()), lmcs_(lids_.size()) {
        for (const LidLease& lease : leases) leased_[lease.port] = lease.lid;
    }

    Assignment run() && {
        keep_lids_in_use();
        for (const PortIndex port : fabric_.end_ports()) {
            if (lease_of(port) <= highest_ && !grant_range(port, lease_of(port), highest_))
                grant(port, lease_of(port));
        }
        number([&](PortIndex port) { return !wants_range(port); });
        if (lmc_ > 0) {
            widen_in_place();
            give_new_ranges();
            number([](PortIndex /*port*/) { return true; });
        }

        Assignment assignment{.problems = problems()};
        for (const PortIndex port : fabric_.end_ports()) {
            if (has_lid(port) && lids_[port] != lease_of(port)) {
                assignment.new_leases.push_back({fabric_[port].guid, lids_[port]});
            }
        }
        assignment.lids = std::move(lids_);
        assignment.lmcs = std::move(lmcs_);
        return assignment;
    }

private:
    bool has_lid(PortIndex port) const { return lids_[port] != Lid{}; }
    bool wants_range(PortIndex port) const { return lmc_ > 0 && !fabric_.node_of(port).is_switch(); }
    bool lacks_range(PortIndex port) const { return wants_range(port) && lmcs_[port] == 0; }
    std::size_t range_size() const { return std::size_t{1} << lmc_; }
    IdRange<Lid> range_at(Lid base) const { return {base.value(), base.value() + range_size()}; }

    Lid lease_of(PortIndex port) const {
        const auto found = leased_.find(fabric_[port].guid);
        return found == leased_.end() ? Lid{} : found->second;
    }

    void grant(PortIndex port, Lid lid) {
        if (has_lid(port) || !is_unicast(lid) || owners_[lid]) return;
        lids_[port] = lid;
        owners_[lid] = port;
    }

    void take_back_single_lid(PortIndex port) { owners_[std::exchange(lids_[port], Lid{})].reset(); }

    // One more range must still leave a LID for every port.
    bool may_start_range(Lid base, Lid highest) const {
        return is_unicast(base) && base.value() % range_size() == 0 &&
               base.value() + range_size() - 1 <= highest.value() &&
               fabric_.end_ports().size() + (ranges_ + 1) * (range_size() - 1) <= highest.value();
    }

    bool grant_range(PortIndex port, Lid base, Lid highest) {
        if (has_lid(port) || !wants_range(port) || !may_start_range(base, highest)) return false;
        for (const Lid lid : range_at(base)) {
            if (owners_[lid]) return false;
        }
        for (const Lid lid : range_at(base)) owners_[lid] = port;
        lids_[port] = base;
        lmcs_[port] = lmc_;
        ++ranges_;
        return true;
    }

    // A switch's port 0 is Active from power-on, so it is its links that show whether its LID is in use.
    bool carries_traffic(PortIndex port) const {
        return fabric_.node_of(port).is_switch() ? has_active_link(fabric_, fabric_[port].node)
                                                 : fabric_[port].is_active();
    }

    void keep_lids_in_use() {
        std::vector<std::tuple<bool, bool, Guid, PortIndex>> claims;
        for (const PortIndex port : fabric_.end_ports()) {
            const bool idle = !carries_traffic(port);
            const Lid lid = fabric_[port].lid;
            // One small switch must not renumber hosts that are running.
            if (idle && lid > highest_) continue;
            claims.emplace_back(idle, lid != lease_of(port), fabric_[port].guid, port);
        }
        std::ranges::sort(claims);
        for (const auto& [idle, unleased, guid, port] : claims) {
            if (fabric_[port].lmc >= lmc_)
                grant_range(port, fabric_[port].lid, idle ? highest_ : last_unicast_lid);
            grant(port, fabric_[port].lid);
        }
    }

    // A host whose LID can start a range keeps it. The hosts in its way would have to move anyway.
    void widen_in_place() {
        for (const PortIndex port : fabric_.end_ports()) {
            const Lid base = lids_[port];
            if (!lacks_range(port) || !may_start_range(base, highest_)) continue;
            const auto owners = std::span{owners_}.subspan(base.value(), range_size());
            if (std::ranges::any_of(owners, [&](auto owner) { return owner && !wants_range(*owner); }))
                continue;
            for (const std::optional<PortIndex> owner : owners) {
                if (owner) take_back_single_lid(*owner);
            }
            grant_range(port, base, highest_);
        }
    }

    // The first LID of each aligned run of `size` that is free.
    std::deque<Lid> free_runs_best_first(std::size_t size) const {
        std::vector<bool> spoken_for(owners_.size() / size);
        spoken_for[0] = true;
        for (const Lid lid : owners_.indices()) {
            if (owners_[lid]) spoken_for[lid.value() / size] = true;
        }
        std::vector<Lid> of_absent_ports;
        for (const LidLease& lease : leases_) {
            const std::size_t run = lease.lid.value() / size;
            if (!is_unicast(lease.lid) || spoken_for[run]) continue;
            spoken_for[run] = true;
            of_absent_ports.emplace_back(run * size);
        }
        std::deque<Lid> free;
        for (std::size_t run = 0; run < spoken_for.size(); ++run) {
            if (!spoken_for[run]) free.emplace_back(run * size);
        }
        free.insert(free.end(), of_absent_ports.begin(), of_absent_ports.end());
        std::ranges::stable_partition(free, [&](Lid lid) { return lid <= highest_; });
        return free;
    }

    void give_new_ranges() {
        if (std::ranges::none_of(fabric_.end_ports(), [&](PortIndex port) { return lacks_range(port); }))
            return;
        std::deque<Lid> free = free_runs_best_first(range_size());
        for (const PortIndex port : in_numbering_order(fabric_)) {
            if (free.empty() || !may_start_range(free.front(), highest_)) return;
            if (!lacks_range(port)) continue;
            take_back_single_lid(port);
            grant_range(port, free.front(), highest_);
            free.pop_front();
        }
    }

    // LIDs that lie in no range which a port has, or may come back for, go first.
    std::deque<Lid> free_lids_best_first() const {
        std::deque<Lid> free = free_runs_best_first(1);
        if (lmc_ == 0) return free;
        std::vector<bool> is_awaited(owners_.size() / range_size());
        for (const LidLease& lease : leases_) {
            if (is_unicast(lease.lid) && lease.lid.value() % range_size() == 0 && !owners_[lease.lid])
                is_awaited[lease.lid.value() / range_size()] = true;
        }
        std::ranges::stable_partition(
            free, [&](Lid lid) { return lid <= highest_ && !is_awaited[lid.value() / range_size()]; });
        return free;
    }

    // Gives a single LID to each of the chosen ports that has none.
    template <class Choice>
    void number(const Choice& is_chosen) {
        const auto is_due = [&](PortIndex port) { return !has_lid(port) && is_chosen(port); };
        if (std::ranges::none_of(fabric_.end_ports(), is_due)) return;
        std::deque<Lid> free = free_lids_best_first();
        for (const PortIndex port : in_numbering_order(fabric_)) {
            if (!is_due(port) || free.empty()) continue;
            grant(port, free.front());
            free.pop_front();
        }
    }

    std::vector<Problem> problems() const {
        std::vector<std::string> left_out;
        std::vector<std::string> narrow;
        for (const PortIndex port : fabric_.end_ports()) {
            if (!has_lid(port)) {
                left_out.push_back(port_label(fabric_, port));
            } else if (lacks_range(port)) {
                narrow.push_back(port_label(fabric_, port));
            }
        }
        std::vector<Problem> found;
        report(found,
               {"no_lid_left",
                fmt::format("all {} LIDs are in use, so these ports stay down", last_unicast_lid)},
               left_out);
        report(found,
               {"no_lid_range_left",
                fmt::format(
                    "sm.lmc is {}, but the {} LIDs that the switches can route hold no more ranges of {}; "
                    "lower it, or these ports keep a single LID",
                    lmc_, highest_, range_size()),
                Problem::Severity::warning},
               narrow);
        return found;
    }

    const Fabric& fabric_;
    std::span<const LidLease> leases_;
    std::uint8_t lmc_;
    Lid highest_ = highest_lid_in_every_table(fabric_);
    std::unordered_map<Guid, Lid> leased_;
    fabric::PerPort<Lid> lids_;
    fabric::PerPort<std::uint8_t> lmcs_;
    std::size_t ranges_ = 0;
    using Owners = Indexed<Lid, std::optional<PortIndex>>;
    Owners owners_ = Owners(last_unicast_lid.value() + 1);
};

}  // namespace

Assignment assign_lids(const Fabric& fabric, std::span<const LidLease> oldest_first, std::uint8_t lmc) {
    return Assigner{fabric, oldest_first, lmc}.run();
}

std::optional<fabric::Ports> with_leased_lids(const Fabric& fabric, const Fabric& assigned,
                                              std::span<const LidLease> leases, std::uint8_t lmc) {
    // Each is a walk through the leases.
    constexpr std::size_t most_look_ups = 256;
    const std::optional<fabric::FabricDelta> delta = delta_between(assigned, fabric);
    const Lid highest = highest_lid_in_every_table(fabric);
    if (!delta || assigned.lids().size() > highest.value()) return std::nullopt;

    fabric::Ports ports = fabric.ports();
    std::size_t look_ups = 0;
    for (const PortIndex index : delta->ports) {
        const fabric::Port& port = fabric[index];
        const fabric::Port& before = assigned.ports().at_or_blank(index);
        if (!port.is_end_port() ||
            (port.guid == before.guid && port.lid == before.lid && port.lmc == before.lmc))
            continue;
        const auto lease = std::ranges::find(leases, port.guid, &LidLease::port);
        if (lmc > 0 || ++look_ups > most_look_ups || lease == leases.end() || lease->lid > highest ||
            (port.lid != Lid{} && port.lid != lease->lid) ||
            assigned.find_end_port(lease->lid).value_or(index) != index)
            return std::nullopt;
        ports.edit(index).lid = lease->lid;
        ports.edit(index).lmc = 0;
    }
    return ports;
}

void renew(std::vector<LidLease>& leases, std::span<const LidLease> new_leases) {
    std::unordered_set<Guid> ports;
    std::unordered_set<Lid> lids;
    for (const LidLease& lease : new_leases) {
        ports.insert(lease.port);
        lids.insert(lease.lid);
    }
    std::erase_if(leases,
                  [&](const LidLease& old) { return ports.contains(old.port) || lids.contains(old.lid); });
    leases.insert(leases.end(), new_leases.begin(), new_leases.end());
}

}  // namespace weft::lids
