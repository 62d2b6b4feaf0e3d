#include "sm/reporting.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "fabric/cables.hpp"
#include "fabric/changes.hpp"
#include "fabric/names.hpp"
#include "sm/discover/admission.hpp"

namespace weft::sm {
namespace {

using fabric::Fabric;
using fabric::PortIndex;

std::string link_label(const Fabric& fabric, PortIndex port) {
    return fmt::format("{} - {}", port_label(fabric, port), port_label(fabric, *fabric[port].peer));
}

// A cold start or a lost switch would otherwise fill the log.
void record_links(const Log& log, Events& events, const Fabric& fabric, std::span<const PortIndex> links,
                  std::string_view what) {
    constexpr std::size_t most_lines = 8;
    constexpr std::size_t most_events = 256;
    const bool is_crowd = links.size() > most_lines;
    if (is_crowd)
        log.info("{} links {}, among them {}", links.size(), what, link_label(fabric, links.front()));
    for (const PortIndex port : links.first(std::min(links.size(), most_events))) {
        Event event{.kind = fmt::format("link_{}", what),
                    .message = fmt::format("link {}: {} ({})", what, link_label(fabric, port),
                                           to_string(fabric[port].rate)),
                    .ports = {event_port(fabric, port), event_port(fabric, *fabric[port].peer)}};
        if (is_crowd) {
            events.record_quietly(std::move(event));
        } else {
            events.record(std::move(event));
        }
    }
    if (links.size() > most_events) {
        events.record_quietly({.kind = fmt::format("link_{}", what),
                               .message = fmt::format("{} more links {}", links.size() - most_events, what)});
    }
}

std::string keys_in_words(const fabric::PKeyTable& table) {
    return fmt::format("[{}]", fmt::join(table.entries(), " "));
}

}  // namespace

void record_link_changes(const Log& log, Events& events, const Fabric& before, const Fabric& after) {
    // The first snapshot has nothing to differ from.
    if (before.nodes().empty()) return;
    record_links(log, events, before, links_missing_from(after, before), "down");
    record_links(log, events, after, links_missing_from(before, after), "up");
}

void record_drift(Events& events, const Fabric& fabric, const Verification& verification) {
    for (const Drift& drift : verification.drift) {
        const std::string what = drift.found == drift.planned
                                     ? "its address or its enforcement was changed"
                                     : fmt::format("it holds {} in place of {}", keys_in_words(drift.found),
                                                   keys_in_words(drift.planned));
        events.record({.kind = "drift",
                       .level = LogLevel::warning,
                       .message = fmt::format("drift on {}: {}", drift.port, what),
                       .ports = {event_port(fabric, *fabric.find_port(drift.id))}});
    }
}

void log_sweep(const Log& log, const SweepReport& sweep, const Fabric& fabric) {
    const std::string line =
        fmt::format("{}: {} and {} in {:.3f} s, with {} and {}", sweep.cause,
                    counted(fabric.host_port_count(), "host port"),
                    counted(fabric.switches().size(), "switch", "switches"), to_seconds(sweep.took),
                    counted(sweep.gets, "Get"), counted(sweep.sets, "Set"));
    if (sweep.sets > 0) {
        log.info("{}", line);
    } else {
        log.debug("{}", line);
    }
}

void LinkReport::follow(std::shared_ptr<const Fabric> latest) {
    const auto delta = fabric_ ? delta_between(*fabric_, *latest) : std::nullopt;
    if (!delta) *this = {};
    fabric_ = std::move(latest);

    const Fabric& fabric = *fabric_;
    for (const PortIndex port : delta ? with_peers(fabric, delta->ports) : all_ports(fabric)) {
        inactive_.erase(port);
        unenforced_.erase(port);
        const std::optional<PortIndex> peer = fabric[port].peer;
        if (!peer) continue;
        if (fabric.id_of(port) < fabric.id_of(*peer) &&
            !(fabric[port].is_active() && fabric[*peer].is_active()))
            inactive_.insert(port);
        if (fabric.node_of(port).is_switch() && fabric[*peer].is_end_port() &&
            !fabric.node_of(port).can_enforce_partitions)
            unenforced_.insert(port);
    }
}

std::vector<Problem> LinkReport::problems(const Plan& plan) const {
    std::vector<PortIndex> inactive;
    std::ranges::copy_if(inactive_, std::back_inserter(inactive), [&](PortIndex port) {
        return plan.fabric->lid_of(port) != Lid{} && plan.fabric->lid_of(*(*fabric_)[port].peer) != Lid{};
    });
    const auto label = [this](PortIndex port) { return link_label(*fabric_, port); };
    std::vector<Problem> problems;
    report(problems, {"link_not_active", "links are not Active"}, inactive, label);
    if (!plan.has_tenants()) return problems;
    report(problems,
           {"no_enforcement",
            "switches do not say that they can enforce partitions, so a host's owner may get past them on "
            "these links",
            Problem::Severity::warning},
           unenforced_, label);
    return problems;
}

std::vector<Problem> hold_problems(const fabric::LinkHolds& holds) {
    std::vector<std::string> asked_for;
    std::vector<std::string> flapping;
    std::vector<std::string> in_use;
    Problem flaps{"link_flapping", "links keep going down and up", Problem::Severity::warning};
    for (const fabric::LinkHold& hold : holds) {
        const std::string with_kind = fmt::format("{} ({})", hold.label(), to_string(hold.kind));
        if (hold.kind == fabric::HoldKind::flapping || hold.kind == fabric::HoldKind::damped) {
            flapping.push_back(hold.kind == fabric::HoldKind::damped ? with_kind : hold.label());
            flaps.subjects.push_back({hold.port.name, hold.far_ends.front().name});
        } else if (hold.evidence.empty()) {
            asked_for.push_back(with_kind);
        }
        if (hold.in_use) in_use.push_back(with_kind);
    }
    constexpr auto warning = Problem::Severity::warning;
    std::vector<Problem> problems;
    report(problems, {"links_held", "links or switches are held out of use", warning}, asked_for);
    report(problems, std::move(flaps), flapping);
    report(problems, {"held_link_in_use", "held links are in use, since no other way is left", warning},
           in_use);
    return problems;
}

std::vector<Problem> discovery_problems(const Inventory& inventory, const Fabric& fabric) {
    std::map<DeadEnd, std::vector<std::string>> cases;
    const auto has_trouble = [](const Device& device) {
        return device.has_port_that(
            [](const PortRecord& port) { return port.is_silent() || port.far.dead_end != DeadEnd::none; });
    };
    fabric::PortList ports;
    for (const Device* device : inventory.where(has_trouble)) {
        for (const PortIndex port : fabric.ports_of(*fabric.find_node(device->guid()))) ports.push_back(port);
    }
    for (const PortIndex port : ports) {
        // A port between two switches is read with its switch, and is no dead end.
        if (joins_switches(fabric, port)) continue;
        const PortRecord& record = inventory[fabric.id_of(port)];
        if (record.is_silent()) cases[DeadEnd::silent].push_back(port_label(fabric, port));
        if (record.far.dead_end == DeadEnd::none) continue;
        const bool is_duplicate = record.far.dead_end == DeadEnd::duplicate;
        cases[record.far.dead_end].push_back(
            fmt::format("{} behind {}", is_duplicate ? to_string(record.far.duplicate) : "the node",
                        port_label(fabric, port)));
    }
    std::vector<Problem> problems;
    report(problems, {"silent_node", "nodes do not answer, or refuse to be read"}, cases[DeadEnd::silent]);
    report(problems, {"duplicate_guid", "nodes are left out because another has the same GUID"},
           cases[DeadEnd::duplicate]);
    report(problems, {"invalid_node", "nodes are left out because their NodeInfo makes no sense"},
           cases[DeadEnd::nonsense]);
    report(problems,
           {"node_out_of_range", fmt::format("nodes are left out because they are past {} hops or {} nodes",
                                             wire::most_hops, most_devices)},
           cases[DeadEnd::out_of_range]);
    if (const auto local = fabric.manager_port();
        local && !fabric[*local].is_up() && fabric[*local].number != PortNumber{0}) {
        problems.push_back(
            {"local_port_down", fmt::format("the manager's own port, {}, is down; check its cable",
                                            port_label(fabric, *local))});
    }
    return problems;
}

}  // namespace weft::sm
