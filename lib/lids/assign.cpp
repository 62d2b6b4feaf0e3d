#include "lids/assign.hpp"

#include <algorithm>
#include <deque>
#include <unordered_map>
#include <unordered_set>

#include "base/text.hpp"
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
                          fabric[port].peer.value_or(port), port};
    });
    return ports;
}

class Assigner {
public:
    Assigner(const Fabric& fabric, std::span<const LidLease> leases)
        : fabric_(fabric), leases_(leases), lids_(fabric.ports().size()) {
        for (const LidLease& lease : leases) leased_[lease.port] = lease.lid;
    }

    Assignment run() && {
        keep_lids_in_use();
        for (const PortIndex port : fabric_.end_ports()) {
            if (lease_of(port) <= highest_) grant(port, lease_of(port));
        }
        const std::vector<std::string> left_out = number_the_rest();

        Assignment assignment;
        for (const PortIndex port : fabric_.end_ports()) {
            if (has_lid(port) && lids_[port] != lease_of(port)) {
                assignment.new_leases.push_back({fabric_[port].guid, lids_[port]});
            }
        }
        if (!left_out.empty()) {
            assignment.problems.push_back(
                {"no_lid_left", fmt::format("all {} LIDs are in use, so these ports stay down: {}",
                                            last_unicast_lid, listed(left_out))});
        }
        assignment.lids = std::move(lids_);
        return assignment;
    }

private:
    bool has_lid(PortIndex port) const { return lids_[port] != Lid{}; }

    Lid lease_of(PortIndex port) const {
        const auto found = leased_.find(fabric_[port].guid);
        return found == leased_.end() ? Lid{} : found->second;
    }

    void grant(PortIndex port, Lid lid) {
        if (has_lid(port) || !is_unicast(lid) || taken_[lid.value()]) return;
        lids_[port] = lid;
        taken_[lid.value()] = true;
    }

    // A switch's port 0 is Active from power-on, so it is its links that show whether its LID is in use.
    bool carries_traffic(PortIndex port) const {
        if (!fabric_.node_of(port).is_switch()) return fabric_[port].is_active();
        const auto links =
            std::span{fabric_.ports()}.subspan(port.value() + 1, fabric_.node_of(port).port_count);
        return std::ranges::any_of(links, &fabric::Port::is_active);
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
        for (const auto& [idle, unleased, guid, port] : claims) grant(port, fabric_[port].lid);
    }

    std::deque<Lid> free_lids_best_first() const {
        std::vector<bool> spoken_for = taken_;
        std::vector<Lid> of_absent_ports;
        for (const LidLease& lease : leases_) {
            if (!is_unicast(lease.lid) || spoken_for[lease.lid.value()]) continue;
            spoken_for[lease.lid.value()] = true;
            of_absent_ports.push_back(lease.lid);
        }
        std::deque<Lid> free;
        for (const Lid lid : IdRange<Lid>{1, spoken_for.size()}) {
            if (!spoken_for[lid.value()]) free.push_back(lid);
        }
        free.insert(free.end(), of_absent_ports.begin(), of_absent_ports.end());
        std::ranges::stable_partition(free, [&](Lid lid) { return lid <= highest_; });
        return free;
    }

    // Returns the ports for which nothing was left.
    std::vector<std::string> number_the_rest() {
        std::vector<std::string> left_out;
        if (std::ranges::all_of(fabric_.end_ports(), [&](PortIndex port) { return has_lid(port); }))
            return {};
        std::deque<Lid> free = free_lids_best_first();
        for (const PortIndex port : in_numbering_order(fabric_)) {
            if (has_lid(port)) continue;
            if (free.empty()) {
                left_out.push_back(port_label(fabric_, port));
            } else {
                grant(port, free.front());
                free.pop_front();
            }
        }
        return left_out;
    }

    const Fabric& fabric_;
    std::span<const LidLease> leases_;
    Lid highest_ = highest_lid_in_every_table(fabric_);
    std::unordered_map<Guid, Lid> leased_;
    fabric::PerPort<Lid> lids_;
    std::vector<bool> taken_ = std::vector<bool>(last_unicast_lid.value() + 1);
};

}  // namespace

Assignment assign_lids(const Fabric& fabric, std::span<const LidLease> oldest_first) {
    return Assigner{fabric, oldest_first}.run();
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
