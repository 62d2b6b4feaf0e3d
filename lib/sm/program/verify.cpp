#include "sm/program/verify.hpp"

#include <algorithm>

#include "base/task_group.hpp"
#include "fabric/names.hpp"
#include "sm/program/pkey_table.hpp"
#include "sm/program/port_info.hpp"

namespace weft::sm {
namespace {

using fabric::PortIndex;

Task<> read_port_back(Writing& writing, PortIndex port, Verification& verification) {
    const PortId id = writing.fabric().id_of(port);
    const std::string label = port_label(writing.fabric(), port);
    Result<> read = fail(ErrorCode::unavailable, "it is in doubt");
    ConfirmedBlocks<wire::PKeyBlock> confirmed;
    if (writing.is_writable(port)) {
        read = co_await writing.access.read_port(id);
        confirmed = std::exchange(writing.edit(port).keys, {});
    }
    if (read) read = co_await writing.access.read_unknown_pkeys(id);
    // What the answers to its Sets showed is then all that there is to know.
    if (is_refusal(read)) writing.edit(port).keys = std::move(confirmed);
    if (!read || !writing.record_of(port).info) {
        verification.unread.push_back(label);
        co_return;
    }
    ++verification.ports_read;
    const bool settings_differ = !has_planned_settings(writing, port);
    if (has_planned_keys(writing, port) && !settings_differ) co_return;
    verification.drift.push_back({.id = id,
                                  .port = label,
                                  .planned = *writing.plan.keys.tables[port],
                                  .found = writing.device_of(port).keys_of(id.number),
                                  .settings_differ = settings_differ});
}

}  // namespace

std::vector<PortIndex> ports_with_keys(const Plan& plan) {
    std::vector<PortIndex> ports;
    for (const PortIndex port : plan.keys.tables.indices()) {
        if (plan.keys.tables[port]) ports.push_back(port);
    }
    return ports;
}

Task<Verification> read_back(Writing& writing, std::vector<PortIndex> ports) {
    Verification verification;
    ports = writing.spread(ports);
    const auto step = [&](PortIndex port) { return read_port_back(writing, port, verification); };
    co_await for_each_concurrently(ports, task_width, step);
    std::ranges::sort(verification.drift, {}, &Drift::id);
    std::ranges::sort(verification.unread);
    co_return verification;
}

std::vector<PortIndex> VerificationRound::next_share(const Plan& plan, std::size_t shares_in_a_round) {
    constexpr std::size_t smallest_share = 8;
    const std::vector<PortIndex> ports = ports_with_keys(plan);
    if (position_ >= ports.size()) position_ = 0;
    const std::size_t first = position_;
    position_ = std::min(
        ports.size(),
        first + std::max(smallest_share, (ports.size() + shares_in_a_round - 1) / shares_in_a_round));
    return {ports.begin() + first, ports.begin() + position_};
}

}  // namespace weft::sm
