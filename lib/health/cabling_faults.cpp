#include "health/cabling_faults.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include "base/text.hpp"
#include "fabric/cables.hpp"
#include "fabric/names.hpp"
#include "topology/machines.hpp"

namespace weft::health {
namespace {

using fabric::Fabric;
using fabric::NodeIndex;
using fabric::PortIndex;
using Cause = CablingFault::Cause;
using CableChange = topology::Changed<PortIndex>;

struct CauseInfo {
    std::string_view code;
    std::string_view of_one;
    std::string_view of_several;
};

// In the order of the enum.
constexpr auto causes = std::to_array<CauseInfo>({
    {"switch_missing", "switch is missing", "switches are missing"},
    {"trunk_missing", "cable between switches is missing", "cables between switches are missing"},
    {"cable_moved", "cable has been moved", "cables have been moved"},
    {"link_degraded", "link is below its width or speed", "links are below their width or speed"},
    {"rail_missing", "rail of a running host is missing", "rails of running hosts are missing"},
    {"rail_on_wrong_leaf", "rail is on the wrong leaf", "rails are on the wrong leaf"},
});

void add_names(CablingFault& fault, const fabric::Node& node) {
    fault.names.insert(fault.names.end(), {to_lower(node_label(node)),
                                           to_lower(fabric::short_name(node.name())), to_string(node.guid)});
}

CablingFault fault_of_cable(Cause cause, const Fabric& fabric, PortIndex port) {
    const PortIndex first = CableEnds::first_end(fabric, port);
    CablingFault fault{.cause = cause,
                       .subject = {port_label(fabric, first), port_label(fabric, *fabric[first].peer)}};
    fault.names = {to_lower(fault.subject.name), to_lower(fault.subject.peer)};
    for (const PortIndex end : {first, *fabric[first].peer}) {
        add_names(fault, fabric.node_of(end));
        fault.names.push_back(fmt::format("{}:{}", fabric.node_of(end).guid, fabric[end].number));
        fault.ports.push_back(event_port(fabric, end));
    }
    return fault;
}

class FaultFinder {
public:
    FaultFinder(const Fabric& expected, const Fabric& present, const fabric::LinkHolds& holds)
        : expected_(expected), present_(present), holds_(holds) {}

    Findings run(const topology::Difference& difference, const fabric::HostNames& hosts) && {
        for (const topology::Changed<NodeIndex>& node : difference.nodes) {
            if (node.change == topology::Change::missing && expected_[*node.before].is_switch())
                add_switch(*node.before);
        }
        if (!difference.cables.empty()) find_hosts(hosts);
        for (const CableChange& cable : difference.cables) {
            if (cable.change == topology::Change::missing)
                add_missing(CableEnds::first_end(expected_, *cable.before));
            if (cable.change == topology::Change::moved) add_moved(cable);
            if (cable.change == topology::Change::degraded) add_degraded(cable);
        }
        std::ranges::stable_sort(found_.faults, {}, &CablingFault::cause);
        return std::move(found_);
    }

private:
    bool is_held(PortIndex cable) const {
        return std::ranges::any_of(
            holds_, [&](const fabric::LinkHold& hold) { return hold.covers_cable(expected_, cable); });
    }

    // Cards with no host's name are one host only if the hardware says so.
    void find_hosts(const fabric::HostNames& known) {
        topology::Machines machines = find_machines(expected_, topology::Levels{expected_}, known);
        for (const topology::Machines::ByName* unnamed : {&machines.nameless, &machines.contested}) {
            for (const PortIndex port : *unnamed | std::views::values | std::views::join) {
                const fabric::Node& card = expected_.node_of(*expected_[port].peer);
                machines.named[to_string(card.system_guid != Guid{} ? card.system_guid : card.guid)]
                    .push_back(port);
            }
        }
        for (const auto& [name, ports] : machines.named) {
            if (ports.size() < 2) continue;
            const auto up = static_cast<unsigned>(std::ranges::count_if(ports, [&](PortIndex port) {
                const std::optional<PortIndex> card =
                    present_.find_port(expected_.id_of(*expected_[port].peer));
                return card && present_[*card].peer;
            }));
            if (up < ports.size()) found_.rails_up[name] = up;
            for (const PortIndex port : ports) host_at_[port] = name;
        }
    }

    void add_switch(NodeIndex node) {
        CablingFault fault{.cause = Cause::switch_missing, .subject = {node_label(expected_[node])}};
        add_names(fault, expected_[node]);
        fault.ports = {event_port(expected_, expected_[node].first_port)};
        std::size_t hosts = 0;
        bool is_wanted = false;
        for (const PortIndex port : expected_.ports_of(node)) {
            if (!expected_[port].peer) continue;
            fault.unplugged.push_back(expected_.id_of(port));
            if (!joins_switches(expected_, port)) ++hosts;
            is_wanted = is_wanted || (joins_switches(expected_, port) && !is_held(port));
        }
        if (hosts > 0) fault.detail = "with " + counted(hosts, "host port");
        if (is_wanted) found_.faults.push_back(std::move(fault));
    }

    void add_missing(PortIndex port) {
        const bool is_trunk = joins_switches(expected_, port);
        const auto is_there = [&](PortIndex end) {
            return present_.find_node(expected_.node_of(end).guid).has_value();
        };
        if (!is_there(port) || (is_trunk && !is_there(*expected_[port].peer)) || is_held(port)) return;

        CablingFault fault =
            fault_of_cable(is_trunk ? Cause::trunk_missing : Cause::rail_missing, expected_, port);
        fault.unplugged = {expected_.id_of(port)};
        if (!is_trunk) {
            const auto host = host_at_.find(port);
            const auto up =
                host != host_at_.end() ? found_.rails_up.find(host->second) : found_.rails_up.end();
            if (up == found_.rails_up.end() || up->second == 0) return;
            fault.host = host->second;
            fault.names.push_back(to_lower(fault.host));
        }
        found_.faults.push_back(std::move(fault));
    }

    void add_moved(const CableChange& cable) {
        const PortIndex before = CableEnds::first_end(expected_, *cable.before);
        const CableEnds now = CableEnds::of(present_, *cable.after);
        const bool is_stray_rail =
            host_at_.contains(before) && now.one.node != expected_.node_of(before).guid;
        CablingFault fault = fault_of_cable(is_stray_rail ? Cause::rail_on_wrong_leaf : Cause::cable_moved,
                                            present_, *cable.after);
        const CablingFault was = fault_of_cable(fault.cause, expected_, before);
        fault.detail = fmt::format("expected {} - {}", was.subject.name, was.subject.peer);
        fault.names.insert(fault.names.end(), was.names.begin(), was.names.end());
        fault.unplugged = {expected_.id_of(before)};
        fault.plugged = {now, expected_[before].rate};
        found_.faults.push_back(std::move(fault));
    }

    void add_degraded(const CableChange& cable) {
        const wire::LinkRate wanted = expected_[*cable.before].rate;
        const wire::LinkRate rate = present_[*cable.after].rate;
        CablingFault fault = fault_of_cable(Cause::link_degraded, present_, *cable.after);
        fault.detail = fmt::format("{}, not {}", to_string(rate), to_string(wanted));
        fault.slows_routes =
            joins_switches(present_, *cable.after) &&
            (rate.lanes < wanted.lanes || 2 * rate.data().bits_per_second < wanted.data().bits_per_second);
        fault.plugged = {CableEnds::of(present_, *cable.after), rate};
        found_.faults.push_back(std::move(fault));
    }

    const Fabric& expected_;
    const Fabric& present_;
    const fabric::LinkHolds& holds_;
    std::map<PortIndex, std::string> host_at_;  // by switch port, if the host has several rails
    Findings found_;
};

}  // namespace

std::string_view CablingFault::code() const {
    return causes.at(static_cast<std::size_t>(cause)).code;
}

std::string CablingFault::text() const {
    return subject.name + (subject.peer.empty() ? "" : " - " + subject.peer) +
           (detail.empty() ? "" : " (" + detail + ")");
}

bool CablingFault::is_called(std::string_view name) const {
    const Result<Guid> guid = parse_guid(trim(name));
    return std::ranges::count(names, guid ? to_string(*guid) : to_lower(trim(name))) > 0;
}

Findings find_faults(const Fabric& expected, const Fabric& present, const topology::Difference& difference,
                     const fabric::LinkHolds& holds, const fabric::HostNames& hosts) {
    return FaultFinder{expected, present, holds}.run(difference, hosts);
}

std::vector<Problem> problems_of(const CablingFaults& faults) {
    std::vector<Problem> problems;
    for (auto first = faults.begin(); first != faults.end();) {
        const auto alike = std::ranges::equal_range(faults, first->cause, {}, &CablingFault::cause);
        const CauseInfo& cause = causes.at(static_cast<std::size_t>(first->cause));
        Problem problem{std::string{cause.code}, counted(alike.size(), cause.of_one, cause.of_several)};
        std::ranges::transform(alike, std::back_inserter(problem.subjects), &CablingFault::subject);
        report(problems, std::move(problem), alike, [](const CablingFault& fault) { return fault.text(); });
        first = alike.end();
    }
    return problems;
}

}  // namespace weft::health
