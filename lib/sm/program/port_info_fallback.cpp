#include "sm/program/port_info_fallback.hpp"

#include <array>

#include "sm/program/port_info.hpp"

namespace weft::sm {
namespace {

using fabric::PortIndex;
using wire::PortInfo;
using wire::PortState;

// A port can carry traffic without these.
constexpr std::array optional_parts{
    Workaround::extended_speeds, Workaround::tuning, Workaround::link_parameters,  Workaround::high_limit,
    Workaround::enforcement,     Workaround::m_key,  Workaround::client_reregister};

void leave_out(Workaround part, const PortInfo& shown, PortInfo& wanted) {
    const auto keep = [&](auto... fields) { ((wanted.*fields = shown.*fields), ...); };
    if (part == Workaround::tuning) {
        keep(&PortInfo::subnet_timeout, &PortInfo::hoq_life, &PortInfo::stall_count,
             &PortInfo::physical_error_threshold, &PortInfo::overrun_error_threshold);
        wanted.link_down_default = wire::PhysicalState::no_change;
    }
    if (part == Workaround::link_parameters) keep(&PortInfo::neighbor_mtu, &PortInfo::lanes_operational);
    if (part == Workaround::high_limit) keep(&PortInfo::high_priority_limit);
    if (part == Workaround::enforcement) keep(&PortInfo::enforce_inbound, &PortInfo::enforce_outbound);
    if (part == Workaround::m_key) MKey::of(shown).put_in(wanted);
    if (part == Workaround::client_reregister) wanted.client_reregister = false;
}

bool may_leave_out(const Writing& writing, Workaround part) {
    return part != Workaround::enforcement || !writing.plan.isolates;
}

// Those that make a difference to the next Set.
std::vector<Workaround> parts_to_suspect(const Writing& writing, PortIndex port) {
    const Device& device = writing.device_of(port);
    const PortNumber number = writing.fabric()[port].number;
    const PortInfo wanted = planned_port_info(writing, port, PortState::no_change);
    std::vector<Workaround> parts;
    for (const Workaround part : optional_parts) {
        PortInfo without = wanted;
        leave_out(part, *device[number].info, without);
        const bool is_sent = part == Workaround::extended_speeds
                                 ? device.capabilities_of(number).has(wire::Capability::extended_speeds)
                                 : without != wanted;
        if (is_sent && may_leave_out(writing, part) && !device.workarounds.has(part, number))
            parts.push_back(part);
    }
    return parts;
}

bool has_all_that_is_planned(const Writing& writing, PortIndex port) {
    PortInfo wanted = planned_port_info(writing, port, PortState::no_change);
    wanted.link_down_default = wire::PhysicalState::no_change;
    return wanted == as_unchanged(*writing.record_of(port).info);
}

// One Set, and a Get if its answer leaves any doubt.
Task<Result<>> try_planned_port_info(Writing& writing, PortIndex port, PortState state) {
    const PortId id = writing.fabric().id_of(port);
    PortRecord& record = writing.edit(port);
    if (!record.info) co_return fail(ErrorCode::unavailable, "its link has gone down");
    const PortSettings before = PortSettings::of(*record.info);
    const PortInfo wanted = planned_port_info(writing, port, state);
    const auto has_taken_it = [&] { return record.state() >= state && !ignores_what_matters(writing, port); };

    const Result<> written = co_await writing.access.write_port(id, wanted);
    if (written && wanted.client_reregister) writing.reregistered.push_back(record.guid);
    if (written ? has_taken_it() : !is_refusal(written)) co_return written;
    const Result<> read = co_await writing.access.read_port(id);
    if (!read || !record.info) co_return fail(ErrorCode::unavailable, "it cannot be read after a Set");

    if (written && record.acknowledged) record.acknowledged->answered = PortSettings::of(*record.info);
    // A change of state is refused if it is sent again after it has worked, so that proves no fault.
    if (state != PortState::no_change) co_return record.state() >= state ? Result<>{} : written;
    if (written ? !has_taken_it()
                : PortSettings::of(*record.info) == before || !has_all_that_is_planned(writing, port))
        co_return written;
    writing.edit_device_of(port).workarounds.note(
        Workaround::set_answer, {}, written ? "it showed another value" : written.error().message);
    co_return Result<>{};
}

// Sends none of the parts, and then adds them one by one. False if it refuses even the first.
Task<bool> find_refused_parts(Writing& writing, PortIndex port, std::vector<Workaround> parts,
                              std::string refusal) {
    Workarounds& workarounds = writing.edit_device_of(port).workarounds;
    const PortNumber number = writing.fabric()[port].number;
    for (const Workaround part : parts) workarounds.note(part, number, refusal);
    bool is_answering = (co_await try_planned_port_info(writing, port, PortState::no_change)).has_value();
    for (const Workaround part : parts) {
        workarounds.forget(part, number);
        if (!is_answering) continue;
        const Result<> written = co_await try_planned_port_info(writing, port, PortState::no_change);
        if (is_refusal(written)) workarounds.note(part, number, written.error().message);
        is_answering = written || is_refusal(written);
    }
    co_return is_answering;
}

}  // namespace

void leave_out_refused_fields(const Writing& writing, PortIndex port, PortInfo& wanted) {
    const Device& device = writing.device_of(port);
    const PortNumber number = writing.fabric()[port].number;
    for (const Workaround part : optional_parts) {
        if (device.workarounds.has(part, number) && may_leave_out(writing, part))
            leave_out(part, *device[number].info, wanted);
    }
}

Task<Result<>> set_planned_port_info(Writing& writing, PortIndex port, PortState state) {
    const PortRecord& record = writing.record_of(port);
    const PortState state_before = record.state();
    const Result<> written = co_await try_planned_port_info(writing, port, state);
    if (!is_refusal(written) || record.state() != state_before || !writing.is_writable(port))
        co_return written;

    std::vector<Workaround> parts = parts_to_suspect(writing, port);
    if (parts.empty()) co_return written;
    const bool has_taken_the_rest =
        co_await find_refused_parts(writing, port, std::move(parts), written.error().message);
    if (!has_taken_the_rest) co_return written;
    co_return co_await try_planned_port_info(writing, port, state);
}

}  // namespace weft::sm
