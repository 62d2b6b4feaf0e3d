#include "links/flap_damper.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "fabric/cables.hpp"
#include "fabric/changes.hpp"
#include "fabric/names.hpp"

namespace weft::links {
namespace {

using fabric::Fabric;
using fabric::HoldKind;
using fabric::PortIndex;

// A loss costs 1, so it takes four in short order. A cable that is reseated does not have as many.
constexpr double damping_penalty = 3.5;
constexpr double release_penalty = 1.75;
constexpr double highest_penalty = release_penalty * 64;  // six half-lives
constexpr double forgotten_penalty = 0.1;
// The neighbours of a switch tell of its reboot one by one, and its links may bounce as it comes back.
constexpr Duration time_around_a_reboot = 30s;
constexpr int severity_of_flapping = 12;

// A link also leaves the snapshot when the path to it is lost, or its far end falls silent. Neither is its
// fault.
bool is_seen_to_have_dropped(const Fabric& before, PortIndex port, const Fabric& after) {
    return std::ranges::any_of(std::array{port, *before[port].peer}, [&](PortIndex end) {
        const std::optional<PortIndex> twin = after.find_port(before.id_of(end));
        return twin && before[end].is_active() && !after[*twin].is_active() &&
               after.node_of(*twin).is_switch();
    });
}

bool is_running(const Fabric& fabric, Guid node) {
    const std::optional<fabric::NodeIndex> found = fabric.find_node(node);
    return found && has_active_link(fabric, *found);
}

// A switch with only one way in is lost with that cable.
bool has_lost_all_links(const Fabric& before, fabric::NodeIndex node, const Fabric& after) {
    const Guid guid = before[node].guid;
    if (!before[node].is_switch() || is_running(after, guid)) return false;
    unsigned links = 0;
    for (const PortIndex port : before.ports_of(node)) {
        if (before[port].is_active() &&
            (after.find_node(guid) ? before[port].peer.has_value() : joins_switches(before, port)))
            ++links;
    }
    return links >= 2;
}

}  // namespace

void FlapDamper::note_reboots(const Fabric& after, const fabric::PortList& lost) {
    for (auto& [node, seen] : rebooting_) {
        if (!is_running(*last_, node)) seen = loop_.now();
    }
    std::erase_if(rebooting_,
                  [&](const auto& entry) { return loop_.now() - entry.second > time_around_a_reboot; });
    for (const PortIndex port : lost) {
        for (const PortIndex end : {port, *(*last_)[port].peer}) {
            if (has_lost_all_links(*last_, (*last_)[end].node, after))
                rebooting_[last_->node_of(end).guid] = loop_.now();
        }
    }
}

// A host that has rebooted comes back without its LID.
bool FlapDamper::has_rebooted(const Fabric& fabric, const Record& record) const {
    const fabric::HeldPort& far_end = record.hold.far_ends.front();
    if (const auto host = fabric.find_port(far_end.id);
        host && !far_end.is_switch && fabric[*host].is_up() && fabric[*host].lid == Lid{})
        return true;
    return loop_.now() - record.last_loss <= time_around_a_reboot &&
           (rebooting_.contains(record.hold.port.id.node) || rebooting_.contains(far_end.id.node));
}

void FlapDamper::observe(std::shared_ptr<const Fabric> fabric) {
    if (last_ && last_ != fabric) {
        const fabric::PortList lost = links_missing_from(*fabric, *last_);
        note_reboots(*fabric, lost);
        for (const PortIndex port : lost) {
            const bool is_excused = rebooting_.contains(last_->node_of(port).guid) ||
                                    rebooting_.contains(last_->node_of(*(*last_)[port].peer).guid);
            if (!is_excused && is_seen_to_have_dropped(*last_, port, *fabric)) count_loss(*last_, port);
        }
        for (auto& [id, record] : records_) {
            if (!record.may_be_excused || !has_rebooted(*fabric, record)) continue;
            record.may_be_excused = false;
            record.penalty -= 1;
            --record.hold.losses;
        }
    }
    last_ = std::move(fabric);
    for (auto& [id, record] : records_) {
        if (!is_due_for_release(record)) continue;
        record.is_damped = false;
        events_.record({.kind = "link_steady",
                        .message = fmt::format("link has stopped flapping: {}", record.hold.label()),
                        .ports = record.ports});
    }
    std::erase_if(records_, [&](const auto& entry) { return penalty_now(entry.second) < forgotten_penalty; });
}

void FlapDamper::count_loss(const Fabric& fabric, PortIndex port) {
    const PortIndex peer = *fabric[port].peer;
    Record& record = records_[fabric.id_of(port)];
    record.penalty = std::min(penalty_now(record) + 1, highest_penalty);
    record.last_loss = loop_.now();
    record.ports = {event_port(fabric, port), event_port(fabric, peer)};

    fabric::LinkHold& hold = record.hold;
    hold.kind = fabric.node_of(peer).is_switch() ? HoldKind::damped : HoldKind::flapping;
    hold.port = fabric::HeldPort::of(fabric, port);
    hold.far_ends = {fabric::HeldPort::of(fabric, peer)};
    ++hold.losses;
    hold.evidence = fmt::format("it went down {} times in short order", hold.losses);
    hold.severity = severity_of_flapping;
    record.may_be_excused = true;
    if (record.is_damped || record.penalty < damping_penalty) return;

    record.is_damped = true;
    hold.since = loop_.wall_now();
    events_.record(
        {.kind = "link_flapping",
         .level = LogLevel::warning,
         .message = fmt::format("link is flapping: {} went down {} times", hold.label(), hold.losses),
         .ports = record.ports});
}

double FlapDamper::penalty_now(const Record& record) const {
    return record.penalty * std::exp2(-to_seconds(loop_.now() - record.last_loss) / to_seconds(half_life_));
}

bool FlapDamper::is_due_for_release(const Record& record) const {
    return record.is_damped && penalty_now(record) < release_penalty;
}

bool FlapDamper::has_release_due() const {
    return std::ranges::any_of(records_, [&](const auto& entry) { return is_due_for_release(entry.second); });
}

void FlapDamper::reset_penalty(const fabric::LinkHold& scope) {
    std::erase_if(records_, [&](const auto& entry) {
        return scope.covers(entry.first) || scope.covers(entry.second.hold.far_ends.front().id);
    });
}

fabric::LinkHolds FlapDamper::holds() const {
    fabric::LinkHolds holds;
    for (const auto& [id, record] : records_) {
        if (!record.is_damped) continue;
        const double half_lives_left = std::max(std::log2(penalty_now(record) / release_penalty), 0.0);
        holds.push_back(record.hold);
        holds.back().until =
            loop_.wall_now() + std::chrono::duration_cast<Duration>(half_life_ * half_lives_left);
    }
    return holds;
}

}  // namespace weft::links
