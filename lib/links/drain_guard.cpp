#include "links/drain_guard.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include "fabric/cables.hpp"
#include "fabric/names.hpp"

namespace weft::links {
namespace {

using fabric::Fabric;
using fabric::HoldKind;
using fabric::LinkHold;
using fabric::LinkHolds;
using fabric::PortId;
using fabric::PortIndex;

bool is_held_by(const LinkHolds& holds, const LinkHold& cable) {
    return std::ranges::any_of(holds, [&](const LinkHold& hold) {
        return hold.kind != HoldKind::enabling &&
               (hold.covers(cable.port.id) || hold.covers(cable.far_ends.front().id));
    });
}

std::optional<PortId> peer_of(const Fabric& fabric, PortId id) {
    const std::optional<PortIndex> port = fabric.find_port(id);
    return port && fabric[*port].peer ? std::optional{fabric.id_of(*fabric[*port].peer)} : std::nullopt;
}

// A hold would cover whatever cables those ports have now.
bool is_recabled(const Fabric& fabric, const LinkHold& cable) {
    const PortId far_end = cable.far_ends.front().id;
    return peer_of(fabric, cable.port.id).value_or(far_end) != far_end ||
           peer_of(fabric, far_end).value_or(cable.port.id) != cable.port.id;
}

// A cable that is down may be gone for good, unless it flaps.
bool is_present(const Fabric& fabric, const LinkHold& cable) {
    return cable.kind == HoldKind::damped || peer_of(fabric, cable.port.id);
}

// When the first burst became one, and how many cables have gone bad since it began. Those that went bad
// before that moment stay drained.
std::pair<WallTime, std::size_t> find_burst(const Fabric& fabric, const LinkHolds& cables, std::size_t most) {
    constexpr Duration same_moment = 1s;
    std::vector<WallTime> times;
    for (const LinkHold& cable : cables) {
        if (is_present(fabric, cable)) times.push_back(cable.since);
    }
    std::ranges::sort(times);
    for (std::size_t first = 0; first + most < times.size(); ++first) {
        if (times[first + most] - times[first] <= DrainGuard::burst_window)
            return {times[first + most] - same_moment, times.size() - first};
    }
    return {WallTime::max(), 0};
}

// What is left of each switch's capacity as cables are taken out.
class Reserves {
public:
    Reserves(const Fabric& fabric, const TrunkCapacity& expected, const LinkHolds& asked_for,
             const std::vector<PortId>& stuck)
        : fabric_(fabric), expected_(expected), asked_for_(asked_for) {
        for (const PortId end : stuck) {
            if (peer_of(fabric, end)) take(*fabric.find_port(end));
        }
    }

    // In words, which end would be left with less than its share without this cable.
    std::string shortage_without(PortIndex cable, unsigned keep_percent) const {
        constexpr std::array<std::string_view, 3> names{"downlinks", "links to other switches", "uplinks"};
        for (const PortIndex end : {cable, *fabric_[cable].peer}) {
            std::uint64_t present = 0;
            std::uint64_t left = 0;
            for (const PortIndex port : fabric_.ports_of(fabric_[end].node)) {
                if (!joins_switches(fabric_, port) || direction_of(port) != direction_of(end)) continue;
                present += fabric_[port].rate.data().bits_per_second;
                if (port != end && is_in_use(port)) left += fabric_[port].rate.data().bits_per_second;
            }
            const std::uint64_t whole =
                std::max(present, expected_.of(fabric_.node_of(end).guid, direction_of(end)).bits_per_second);
            if (left > 0 && 100 * left >= keep_percent * whole) continue;
            return fmt::format("{} would keep less than {}% of its {}", node_label(fabric_.node_of(end)),
                               keep_percent, names.at(static_cast<std::size_t>(direction_of(end))));
        }
        return {};
    }

    void take(PortIndex cable) { taken_.insert({cable, *fabric_[cable].peer}); }

private:
    TrunkCapacity::Direction direction_of(PortIndex port) const {
        return expected_.direction(fabric_.node_of(port).guid, fabric_.node_of(*fabric_[port].peer).guid);
    }

    bool is_in_use(PortIndex port) const {
        return !taken_.contains(port) && std::ranges::none_of(asked_for_, [&](const LinkHold& hold) {
            return hold.kind != HoldKind::enabling && hold.covers_cable(fabric_, port);
        });
    }

    const Fabric& fabric_;
    const TrunkCapacity& expected_;
    const LinkHolds& asked_for_;
    std::set<PortIndex> taken_;
};

std::map<PortId, const DrainDecision*> by_port(const std::vector<DrainDecision>& decisions) {
    std::map<PortId, const DrainDecision*> found;
    for (const DrainDecision& decision : decisions) found[decision.hold.port.id] = &decision;
    return found;
}

// Each cable once, the worst first, and then the one that has waited longest.
LinkHolds in_order_of_need(LinkHolds cables) {
    std::ranges::sort(cables, {}, [](const LinkHold& hold) {
        return std::tuple{-hold.severity, hold.since, hold.port.id};
    });
    std::set<PortId> seen;
    std::erase_if(cables, [&](const LinkHold& hold) { return !seen.insert(hold.port.id).second; });
    return cables;
}

}  // namespace

DrainGuard::Verdict DrainGuard::decide(const Fabric& fabric, const LinkHolds& asked_for,
                                       const LinkHolds& flaps, LinkHolds bad) const {
    Verdict verdict;
    for (const LinkHold& hold : flaps)
        (hold.kind == HoldKind::damped ? bad : verdict.only_reported).push_back(hold);
    std::erase_if(bad, [&](const LinkHold& cable) {
        return !cable.far_ends.front().is_switch || is_held_by(asked_for, cable) ||
               is_recabled(fabric, cable);
    });
    if (bad.empty()) return verdict;

    const auto expected = expected_ ? expected_ : std::make_shared<const TrunkCapacity>(fabric);
    const std::size_t cap =
        std::max(least_cap, expected->trunk_count() * settings_.most_drained_percent / 100);
    bad = in_order_of_need(std::move(bad));
    const auto [stopped_at, burst] =
        find_burst(fabric, bad, std::max(least_burst, expected->trunk_count() * burst_percent / 100));
    verdict.burst = settings_.auto_drain ? burst : 0;

    const auto earlier = by_port(verdict_.decisions);
    Reserves reserves{fabric, *expected, asked_for, stuck_};
    std::size_t drained = 0;
    for (LinkHold& cable : bad) {
        const std::optional<PortIndex> port =
            peer_of(fabric, cable.port.id) ? fabric.find_port(cable.port.id) : std::nullopt;
        const auto last = earlier.find(cable.port.id);
        std::string obstacle;
        if (!settings_.auto_drain) {
            obstacle = "links.auto_drain is false";
        } else if (cable.since >= stopped_at) {
            obstacle = "too many cables have gone bad at once";
        } else if (drained == cap && is_present(fabric, cable)) {
            obstacle = fmt::format("{} cables are drained, which is the most", cap);
        } else if (port) {
            obstacle = reserves.shortage_without(*port, settings_.keep_percent);
        } else if (last != earlier.end()) {
            obstacle = last->second->obstacle;  // it is down, and is decided again before it carries anything
        }
        if (obstacle.empty() && is_present(fabric, cable)) ++drained;
        if (obstacle.empty() && port) reserves.take(*port);
        verdict.decisions.push_back({std::move(cable), std::move(obstacle)});
    }
    return verdict;
}

void DrainGuard::review(const Fabric& fabric, const LinkHolds& asked_for, const LinkHolds& flaps) {
    Verdict next = decide(fabric, asked_for, flaps, bad_);
    record_changes(fabric, next, asked_for);
    const bool was_stopped = std::exchange(verdict_, std::move(next)).burst > 0;
    if (const std::optional<Problem> stop = problem(); stop && !was_stopped) {
        events_.record({.kind = stop->code, .level = LogLevel::error, .message = stop->message});
    } else if (!stop && was_stopped) {
        events_.record(
            {.kind = "auto_drain_resumed", .message = "bad cables are drained automatically again"});
    }
}

void DrainGuard::record_changes(const Fabric& fabric, const Verdict& next, const LinkHolds& asked_for) {
    std::vector<Event> events;
    const auto record = [&](Event event, const LinkHold& hold) {
        event.ports = event_ports(fabric, hold);
        events.push_back(std::move(event));
    };
    auto earlier = by_port(verdict_.decisions);
    for (const DrainDecision& decision : next.decisions) {
        const LinkHold& hold = decision.hold;
        const auto last = earlier.extract(hold.port.id);
        if (last && last.mapped()->obstacle == decision.obstacle) continue;
        if (decision.is_drained()) {
            record({"link_drained", LogLevel::warning,
                    fmt::format("weftd drained {}: {}", hold.label(), hold.evidence)},
                   hold);
        } else {
            const std::string_view verb = last && last.mapped()->is_drained() ? "is back" : "stays";
            record({"drain_prevented", LogLevel::warning,
                    fmt::format("{} {} in use, since {}; it is bad: {}", hold.label(), verb,
                                decision.obstacle, hold.evidence)},
                   hold);
        }
    }
    for (const auto& [id, ended] : earlier) {
        if (ended->is_drained() && !is_held_by(asked_for, ended->hold))
            record({"link_enabled", LogLevel::info,
                    fmt::format("weftd ended its drain of {}", ended->hold.label())},
                   ended->hold);
    }
    events_.record_all(std::move(events));
}

LinkHolds DrainGuard::foresee(const Fabric& fabric, const LinkHolds& asked_for, LinkHolds flaps,
                              const std::optional<LinkHold>& enabled) const {
    LinkHolds bad = bad_;
    for (LinkHolds* cables : {&bad, &flaps}) {
        std::erase_if(*cables, [&](const LinkHold& cable) {
            return enabled && (enabled->covers(cable.port.id) || enabled->covers(cable.far_ends.front().id));
        });
    }
    return holds_of(decide(fabric, asked_for, flaps, std::move(bad)));
}

LinkHolds DrainGuard::holds_of(const Verdict& verdict) {
    LinkHolds holds = verdict.only_reported;
    for (const DrainDecision& decision : verdict.decisions) {
        if (decision.is_drained()) {
            holds.push_back(decision.hold);
        } else if (decision.hold.kind == HoldKind::damped) {
            holds.emplace_back(decision.hold).kind = HoldKind::flapping;
        }
    }
    return holds;
}

std::optional<Problem> DrainGuard::problem() const {
    if (verdict_.burst == 0) return std::nullopt;
    return Problem{
        "auto_drain_stopped",
        fmt::format("{} cables have gone bad at once, so Weft drains no more by itself; look for a common "
                    "cause in weftctl cables, and drain by hand what must go",
                    verdict_.burst)};
}

std::vector<EventPort> event_ports(const Fabric& fabric, const LinkHold& hold) {
    std::vector<EventPort> ports;
    const auto add = [&](const fabric::HeldPort& held) {
        const std::optional<PortIndex> port = fabric.find_port(held.id);
        ports.push_back({held.name, held.guid, port ? fabric.lid_of(*port) : Lid{}, held.id.number});
    };
    add(hold.port);
    if (!hold.is_whole_switch()) std::ranges::for_each(hold.far_ends, add);
    return ports;
}

}  // namespace weft::links
