#include "sm/reporting.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "fabric/changes.hpp"
#include "fabric/names.hpp"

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

std::vector<Problem> configuration_problems(const Fabric& fabric, const Fabric& planned, bool has_tenants) {
    std::vector<std::string> inactive;
    std::vector<std::string> unenforced;
    for (const PortIndex port : fabric.ports().indices()) {
        const std::optional<PortIndex> peer = fabric[port].peer;
        if (!peer) continue;
        if (port < *peer && !(fabric[port].is_active() && fabric[*peer].is_active()) &&
            planned.lid_of(port) != Lid{} && planned.lid_of(*peer) != Lid{}) {
            inactive.push_back(link_label(fabric, port));
        }
        if (has_tenants && fabric[port].is_end_port() && fabric.node_of(*peer).is_switch() &&
            !fabric.node_of(*peer).can_enforce_partitions) {
            unenforced.push_back(link_label(fabric, *peer));
        }
    }
    std::vector<Problem> problems;
    report(problems, {"link_not_active", "links are not Active"}, inactive);
    report(problems,
           {"no_enforcement",
            "switches do not say that they can enforce partitions, so a host's owner may get past them on "
            "these links",
            Problem::Severity::warning},
           unenforced);
    return problems;
}

std::vector<Problem> hold_problems(const fabric::LinkHolds& holds) {
    std::vector<std::string> asked_for;
    std::vector<std::string> flapping;
    std::vector<std::string> in_use;
    for (const fabric::LinkHold& hold : holds) {
        const std::string with_kind = fmt::format("{} ({})", hold.label(), to_string(hold.kind));
        if (hold.kind == fabric::HoldKind::flapping) {
            flapping.push_back(hold.label());
        } else {
            (hold.kind == fabric::HoldKind::damped ? flapping : asked_for).push_back(with_kind);
        }
        if (hold.in_use) in_use.push_back(with_kind);
    }
    constexpr auto warning = Problem::Severity::warning;
    std::vector<Problem> problems;
    report(problems, {"links_held", "links or switches are held out of use", warning}, asked_for);
    report(problems, {"link_flapping", "links keep going down and up", warning}, flapping);
    report(problems, {"held_link_in_use", "held links are in use, since no other way is left", warning},
           in_use);
    return problems;
}

}  // namespace weft::sm
