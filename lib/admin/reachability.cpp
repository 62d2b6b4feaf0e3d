#include "admin/reachability.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "fabric/names.hpp"
#include "partition/key_plan.hpp"

namespace weft::admin {
namespace {

std::string title_of(const Standing& partition) {
    return partition.name.value_or(to_string(partition.pkey));
}

class ReachCheck {
public:
    ReachCheck(const fabric::Snapshot& snapshot, fabric::PortIndex from, fabric::PortIndex to)
        : snapshot_(snapshot), fabric_(*snapshot.fabric), keys_(*snapshot.keys), from_(from), to_(to) {}

    Reachability run(const config::Policy& policy) && {
        check_port(from_);
        if (to_ != from_) check_port(to_);
        // Whatever else is wrong with a port that is not ready follows from that.
        const bool are_ready = found_.obstacles.empty();
        list_partitions(policy);
        if (are_ready) {
            if (std::ranges::none_of(found_.partitions, &Standing::lets_them_talk)) explain_isolation();
            found_.route = check_route(from_, to_);
            found_.route_back = check_route(to_, from_);
        }
        return std::move(found_);
    }

private:
    std::string label(fabric::PortIndex port) const { return port_label(fabric_, port); }

    template <class... Args>
    void object(std::string_view code, fmt::format_string<Args...> format, Args&&... args) {
        found_.obstacles.push_back({code, fmt::format(format, std::forward<Args>(args)...)});
    }

    void check_port(fabric::PortIndex index) {
        const fabric::Port& port = fabric_[index];
        const bool has_link = !fabric_.node_of(index).is_switch();
        if (has_link && !port.is_up()) {
            object("port_down", "{} is down, or cabled to another subnet", label(index));
        } else if (has_link && !port.is_active()) {
            object("port_not_active", "{} is in state {}, not active; weftctl status may say why",
                   label(index), to_string(port.state));
        } else if (port.lid == Lid{}) {
            object("no_lid", "{} has no LID", label(index));
        }
    }

    // The switch port that lets less of the partition through than the end port holds.
    std::optional<fabric::PortIndex> stricter_switch_port(fabric::PortIndex port, PKey partition) const {
        const std::optional<fabric::PortIndex> peer = fabric_[port].peer;
        if (!peer || !partition::is_enforcing_port(fabric_, *peer)) return std::nullopt;
        return keys_[*peer].key_for(partition) < keys_[port].key_for(partition) ? peer : std::nullopt;
    }

    const fabric::PKeyTable& deciding_table(fabric::PortIndex port, PKey partition) const {
        return keys_[stricter_switch_port(port, partition).value_or(port)];
    }

    void list_partitions(const config::Policy& policy) {
        std::set<PKey> bases;
        for (const fabric::PortIndex port : {from_, to_}) {
            for (const PKey key : keys_[port].entries()) {
                if (key.is_valid()) bases.insert(key.base());
            }
        }
        for (const PKey base : bases) {
            const auto named = std::ranges::find(policy.partitions, base, &config::Partition::pkey);
            found_.partitions.push_back(
                {.pkey = base,
                 .name = named == policy.partitions.end() ? std::nullopt : std::optional{named->name},
                 .from_key = keys_[from_].key_for(base),
                 .to_key = keys_[to_].key_for(base),
                 .lets_them_talk = deciding_table(from_, base).shares(deciding_table(to_, base), base)});
        }
    }

    void explain_isolation() {
        std::vector<std::string> both_limited;
        bool is_tenants_partition_shared = false;
        for (const Standing& partition : found_.partitions) {
            if (!partition.from_key || !partition.to_key) continue;
            if (fabric::keys_match(*partition.from_key, *partition.to_key)) {
                blame_switch_ports(partition);
            } else {
                both_limited.push_back(title_of(partition));
            }
            is_tenants_partition_shared |= partition.pkey != default_partition;
        }
        // Nearly every pair is limited in the default partition, so that alone is not the news.
        if (!is_tenants_partition_shared && found_.obstacles.empty()) {
            object("no_shared_partition", "they share no partition{}",
                   both_limited.empty() ? "" : " but the default one, where both are only limited members");
        } else if (!both_limited.empty()) {
            object("both_limited",
                   "both are only limited members of {}, and one of the two must be a full one",
                   listed(both_limited));
        }
    }

    void blame_switch_ports(const Standing& partition) {
        for (const fabric::PortIndex port : std::set{from_, to_}) {
            if (const auto switch_port = stricter_switch_port(port, partition.pkey)) {
                object("blocked_by_switch", "{}, the switch port of {}, does not hold its key for {}",
                       label(*switch_port), label(port), title_of(partition));
            }
        }
    }

    std::string where_it_ends(const fabric::RouteTrace& trace) const {
        const std::string last = label(trace.last);
        switch (trace.end) {
            case fabric::RouteEnd::no_route: return fmt::format("{} has no exit for it", last);
            case fabric::RouteEnd::link_down: return fmt::format("the link at {} is down", last);
            case fabric::RouteEnd::not_active: return fmt::format("the link at {} is not active", last);
            case fabric::RouteEnd::loop: return fmt::format("it runs in a loop through {}", last);
            case fabric::RouteEnd::wrong_port:
            case fabric::RouteEnd::delivered: break;
        }
        return fmt::format("it ends at {}", last);
    }

    std::vector<fabric::Hop> check_route(fabric::PortIndex source, fabric::PortIndex target) {
        fabric::RouteTrace trace = trace_route(snapshot_, source, fabric_[target].lid);
        if (!trace.is_delivered()) {
            object("no_route", "there is no route from {} to {}: {}", label(source), label(target),
                   where_it_ends(trace));
        }
        return std::move(trace.hops);
    }

    const fabric::Snapshot& snapshot_;
    const fabric::Fabric& fabric_;
    const fabric::PKeyTables& keys_;
    fabric::PortIndex from_;
    fabric::PortIndex to_;
    Reachability found_;
};

}  // namespace

Reachability examine_reachability(const fabric::Snapshot& snapshot, const config::Policy& policy,
                                  fabric::PortIndex from, fabric::PortIndex to) {
    return ReachCheck{snapshot, from, to}.run(policy);
}

}  // namespace weft::admin
