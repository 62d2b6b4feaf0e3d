#include "links/flap_damper.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "fabric/changes.hpp"
#include "fabric/names.hpp"

namespace weft::links {
namespace {

using fabric::Fabric;
using fabric::HoldKind;
using fabric::PortIndex;

// A loss costs 1, so it takes four in short order. Two reboots of a switch, or a cable reseated, do not.
constexpr double damping_penalty = 3.5;
constexpr double release_penalty = 1.75;
constexpr double highest_penalty = release_penalty * 64;  // six half-lives
constexpr double forgotten_penalty = 0.1;

// A link also leaves the snapshot when the path to it is lost, or its far end falls silent. Neither is its
// fault.
bool is_seen_to_have_dropped(const Fabric& before, PortIndex port, const Fabric& after) {
    return std::ranges::any_of(std::array{port, *before[port].peer}, [&](PortIndex end) {
        const std::optional<PortIndex> twin = after.find_port(before.id_of(end));
        return twin && before[end].is_active() && !after[*twin].is_active() &&
               after.node_of(*twin).is_switch();
    });
}

}  // namespace

void FlapDamper::observe(std::shared_ptr<const Fabric> fabric) {
    if (last_ && last_ != fabric) {
        for (const PortIndex port : links_missing_from(*fabric, *last_)) {
            if (is_seen_to_have_dropped(*last_, port, *fabric)) count_loss(*last_, port);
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
    if (record.is_damped || record.penalty < damping_penalty) return;

    record.is_damped = true;
    hold.since = loop_.wall_now();
    events_.record(
        {.kind = "link_flapping",
         .level = LogLevel::warning,
         .message = fmt::format("link is flapping: {} went down {} times{}", hold.label(), hold.losses,
                                hold.kind == HoldKind::damped ? ", and routes will avoid it" : ""),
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
