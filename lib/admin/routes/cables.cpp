// The health of the cables, and what their modules say.
#include <algorithm>
#include <span>

#include "admin/describe.hpp"
#include "admin/health.hpp"
#include "admin/routes/families.hpp"
#include "api/health.hpp"
#include "health/cable_ranking.hpp"

namespace weft::admin {
namespace {

using health::RankedCable;

constexpr std::uint64_t usual_cables = 20;

api::Module describe_module(const wire::ModuleInfo& module, wire::LinkRate rate) {
    api::Module described{.type = to_string(module.type),
                          .vendor = wire::text_of(module.vendor),
                          .part = wire::text_of(module.part),
                          .serial = wire::text_of(module.serial),
                          .alarm = unless_empty(health::alarm_of(module, rate))};
    if (!health::has_sensors(module)) return described;
    described.celsius = health::celsius_of(module.temperature);
    // An active copper cable has no light.
    if (module.sent_power.front() == 0 && module.received_power.front() == 0) return described;
    described.received_dbm = health::weakest_dbm(module, module.received_power, rate);
    described.sent_dbm = health::weakest_dbm(module, module.sent_power, rate);
    return described;
}

api::PhyStatistics describe_statistics(const wire::PhyStatistics& statistics) {
    return {.raw_ber = statistics.raw.value(),
            .effective_ber = statistics.effective.value(),
            .symbol_ber = statistics.symbol.value(),
            .seconds = statistics.milliseconds / 1000,
            .symbol_errors = statistics.symbol_errors,
            .corrected_bits = statistics.corrected_bits};
}

api::CableEnd describe_end(const health::CableFacts& facts, const RankedCable& cable,
                           const fabric::HeldPort& end) {
    api::CableEnd described{end.name, end.id.node, end.id.number};
    if (const health::DevicePhy* device = facts.readings.find(end.id.node);
        device != nullptr && device->general) {
        described.firmware = device->general->firmware();
        described.psid = wire::text_of(device->general->psid);
    }
    // What is at the ports of a removed cable is another's.
    const health::PortPhy* phy = cable.is_removed ? nullptr : facts.readings.find(end.id);
    if (phy == nullptr) return described;
    const wire::LinkRate rate = cable.link ? (*facts.fabric)[*cable.link].rate : wire::LinkRate{};
    if (phy->module) described.module = describe_module(*phy->module, rate);
    described.phy = if_any(phy->statistics, describe_statistics);
    if (phy->fec) described.fec = {phy->fec->corrected, phy->fec->uncorrectable, phy->fec->corrected_per_bit};
    if (phy->last_down) described.last_down_reason = to_string(phy->last_down->local_reason);
    return described;
}

void add_record(api::Cable& cable, const health::CableRecord& record, const config::LinkSettings& settings) {
    cable.times_bad = record.offences;
    cable.serials.assign(record.serials.begin(), record.serials.end());
    cable.history = list_of(
        record.notes, [](const health::CableNote& note) { return api::CableNote{note.time, note.text}; });
    if (!record.verdict) return;
    cable.bad_since = record.verdict->since;
    if (record.verdict->is_for_its_rate) return;
    cable.clean_seconds = to_seconds(record.verdict->clean_for);
    cable.clean_period_seconds = to_seconds(record.clean_period(settings.clean_period));
}

std::string_view state_of(const RankedCable& cable, const health::CableFacts& facts,
                          const fabric::LinkHolds& holds) {
    if (!cable.link) return cable.is_removed ? "removed" : "down";
    const bool is_held = std::ranges::any_of(holds, [&](const fabric::LinkHold& hold) {
        return hold.keeps_routes_off() && hold.covers_cable(*facts.fabric, *cable.link);
    });
    return is_held ? "drained" : "in_use";
}

api::Cable describe_cable(const RankedCable& cable, const CableReport& report,
                          const fabric::LinkHolds& holds) {
    const health::CableFacts& facts = report.facts;
    const auto decision = std::ranges::find(report.decisions, cable.one.id,
                                            [](const links::DrainDecision& one) { return one.hold.port.id; });
    api::Cable described{.from = describe_end(facts, cable, cable.one),
                         .state = state_of(cable, facts, holds),
                         .health = to_string(cable.health),
                         .reason = unless_empty(cable.reason),
                         .short_error_rate = cable.rates.short_window,
                         .long_error_rate = cable.rates.long_window,
                         .recoveries = cable.rates.recoveries,
                         .flaps = cable.rates.flaps};
    if (cable.other) described.to = describe_end(facts, cable, *cable.other);
    if (cable.link) described.rate = to_string((*facts.fabric)[*cable.link].rate);
    if (cable.link && decision != report.decisions.end())
        described.drain_prevented_by = unless_empty(decision->obstacle);
    if (cable.record != nullptr) add_record(described, *cable.record, facts.settings);
    return described;
}

Result<OffLoop<api::CableList>> list_cables(const Call& /*call*/, Control& control,
                                            const api::ListCables& request) {
    CableReport found = WEFT_TRY(WEFT_TRY(control.health())->cable_report());
    return [report = std::move(found), holds = control.link_holds(), request]() -> Result<api::CableList> {
        const std::vector<RankedCable> cables = WEFT_TRY(rank_cables(report.facts, request.cable));
        const auto count_of = [&](RankedCable::Health health) {
            return static_cast<Count>(std::ranges::count(cables, health, &RankedCable::health));
        };
        const auto describe = [&](const RankedCable& cable) { return describe_cable(cable, report, holds); };
        return api::CableList{cables.size(), count_of(RankedCable::Health::bad),
                              count_of(RankedCable::Health::suspect),
                              list_of(on_page(cables, request.page, usual_cables), describe)};
    };
}

}  // namespace

Routes cable_routes() {
    return {route<api::ListCables>(list_cables)};
}

}  // namespace weft::admin
