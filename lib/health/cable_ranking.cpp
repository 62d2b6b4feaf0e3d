#include "health/cable_ranking.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/text.hpp"
#include "fabric/cables.hpp"
#include "fabric/changes.hpp"
#include "fabric/names.hpp"

namespace weft::health {
namespace {

using fabric::Fabric;
using fabric::PortIndex;
using Health = RankedCable::Health;

constexpr double suspect_share_of_the_limit = 0.01;
constexpr std::uint64_t least_suspect_errors = 20;
constexpr double suspect_raw_rate = 1e-5;  // Reed-Solomon codes fail at about twenty times this

double raw_rate_of(const PortPhy& phy) {
    const std::optional<double> stated = phy.statistics ? phy.statistics->raw.value() : std::nullopt;
    return std::max(stated.value_or(0), phy.fec ? phy.fec->corrected_per_bit.value_or(0) : 0);
}

// Since its counters were cleared.
bool states_many_errors(const PortPhy& phy, double limit) {
    return phy.statistics && (phy.statistics->symbol.value().value_or(0) > limit ||
                              phy.statistics->effective.value().value_or(0) > 100 * limit);
}

void judge(RankedCable& cable, const CableFacts& facts) {
    std::string_view alarm;
    bool is_noisy = false;
    for (const fabric::PortId end : {cable.one.id, cable.other.value_or(cable.one).id}) {
        const PortPhy* phy = cable.link ? facts.readings.find(end) : nullptr;
        if (phy == nullptr) continue;
        cable.raw_rate = std::max(cable.raw_rate, raw_rate_of(*phy));
        is_noisy = is_noisy || states_many_errors(*phy, facts.settings.error_rate);
        if (phy->module && alarm.empty()) alarm = alarm_of(*phy->module, (*facts.fabric)[*cable.link].rate);
    }
    const ErrorRates& rates = cable.rates;
    if (cable.record != nullptr && cable.record->verdict) {
        cable.health = Health::bad;
        cable.reason = cable.record->verdict->fault.evidence;
        return;
    }
    const auto degraded =
        cable.link ? facts.degraded.find({cable.one.id, cable.other->id}) : facts.degraded.end();
    if (degraded != facts.degraded.end()) {
        cable.reason = degraded->second;
    } else if (!alarm.empty()) {
        cable.reason = alarm;
    } else if (rates.is_stuck) {
        cable.reason = "a counter of errors is stuck at its top";
    } else if (rates.errors >= least_suspect_errors &&
               rates.long_window > suspect_share_of_the_limit * facts.settings.error_rate) {
        cable.reason = counted(rates.errors, "error");
    } else if (rates.recoveries > 1) {
        cable.reason = counted(rates.recoveries, "error recovery", "error recoveries");
    } else if (rates.flaps > 1) {
        cable.reason = counted(rates.flaps, "loss in a day", "losses in a day");
    } else if (is_noisy) {
        cable.reason = "its device states a high rate of errors after FEC";
    } else if (cable.raw_rate > suspect_raw_rate) {
        cable.reason = "FEC has much to correct";
    }
    if (!cable.reason.empty()) cable.health = Health::suspect;
}

RankedCable link_at(const CableFacts& facts, PortIndex port) {
    const Fabric& fabric = *facts.fabric;
    const CableEnds ends = CableEnds::of(fabric, port);
    RankedCable cable{fabric::HeldPort::of(fabric, port), fabric::HeldPort::of(fabric, *fabric[port].peer),
                      port};
    if (const auto rates = facts.rates.find(ends); rates != facts.rates.end()) cable.rates = rates->second;
    if (const auto record = facts.records.placed.find(ends); record != facts.records.placed.end())
        cable.record = &record->second;
    return cable;
}

std::vector<RankedCable> all_cables(const CableFacts& facts) {
    const Fabric& fabric = *facts.fabric;
    std::vector<RankedCable> cables;
    for (const PortIndex port : fabric::all_ports(fabric)) {
        if (fabric[port].peer && CableEnds::first_end(fabric, port) == port &&
            !leads_to_built_in(fabric, port))
            cables.push_back(link_at(facts, port));
    }
    for (const auto& [ends, record] : facts.records.placed) {
        if (!ends.find_in(fabric))
            cables.push_back({.one = record.one, .other = record.other, .record = &record});
    }
    return cables;
}

bool has_serial(const RankedCable& cable, const CableFacts& facts, const std::string& serial) {
    const auto is_it = [&](const std::string& other) { return !other.empty() && to_lower(other) == serial; };
    if (cable.record != nullptr && std::ranges::any_of(cable.record->serials, is_it)) return true;
    return cable.link &&
           std::ranges::any_of(std::array{cable.one.id, cable.other->id}, [&](fabric::PortId end) {
               const PortPhy* phy = facts.readings.find(end);
               return phy != nullptr && is_it(phy->serial());
           });
}

// Ports come first, so that a card cannot capture a name by giving it as its serial number.
Result<> keep_those_called(std::vector<RankedCable>& cables, const CableFacts& facts,
                           const std::string& name) {
    const Fabric& fabric = *facts.fabric;
    const Result<PortIndex> port = resolve_port(fabric, name);
    if (port) {
        const fabric::PortId id = fabric.id_of(*port);
        const auto is_named = [&](fabric::PortId end) {
            return end == id || (id.number == PortNumber{0} && end.node == id.node);
        };
        std::erase_if(cables, [&](const RankedCable& cable) {
            return !is_named(cable.one.id) && !is_named(cable.other->id);
        });
        if (cables.empty() && id.number != PortNumber{0})
            cables.push_back({.one = fabric::HeldPort::of(fabric, *port)});
        return {};
    }
    const auto is_elsewhere = [&](const RankedCable& cable) {
        return fabric::short_name(cable.other->name) != trim(name);
    };
    if (!std::ranges::all_of(cables, is_elsewhere)) {  // a host with several cards
        std::erase_if(cables, is_elsewhere);
        return {};
    }
    for (const CableRecord& record : facts.records.removed)
        cables.push_back({.one = record.one, .other = record.other, .record = &record, .is_removed = true});
    const std::string serial = to_lower(trim(name));
    std::erase_if(cables, [&](const RankedCable& cable) { return !has_serial(cable, facts, serial); });
    if (!cables.empty()) return {};
    if (port.error().code != ErrorCode::not_found) return fail(port.error());
    return fail(ErrorCode::not_found, "{}, and no cable has that serial number", port.error().message);
}

}  // namespace

std::string_view to_string(Health health) {
    constexpr std::array<std::string_view, 3> names{"bad", "suspect", "good"};
    return names.at(static_cast<std::size_t>(health));
}

Result<std::vector<RankedCable>> rank_cables(const CableFacts& facts,
                                             const std::optional<std::string>& name) {
    std::vector<RankedCable> cables = all_cables(facts);
    if (name) WEFT_TRY(keep_those_called(cables, facts, *name));
    for (RankedCable& cable : cables) judge(cable, facts);
    const auto rank = [](const RankedCable& cable) {
        const int severity = cable.health == Health::bad ? cable.record->verdict->fault.severity : 0;
        return std::tuple{cable.health, -severity,
                          -std::max(cable.rates.short_window, cable.rates.long_window), -cable.raw_rate};
    };
    std::ranges::sort(cables, [&](const RankedCable& one, const RankedCable& other) {
        return rank(one) != rank(other) ? rank(one) < rank(other)
                                        : strverscmp(one.one.name.c_str(), other.one.name.c_str()) < 0;
    });
    return cables;
}

}  // namespace weft::health
