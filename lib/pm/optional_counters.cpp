#include "pm/optional_counters.hpp"

#include <algorithm>
#include <map>

#include "pm/counts.hpp"

namespace weft::pm {
namespace {

// Some agents drop what they do not know. One lost packet must not be taken for that.
constexpr unsigned most_unanswered_probes = 3;
constexpr Duration least_cost_of_a_request = 100us;

struct OptionalAttribute {
    enum class Nodes : std::uint8_t { all, switches, others };

    const wire::RowAttribute* row;
    history::Counter trigger;  // while this stands still, so does the row
    Nodes nodes = Nodes::all;
    std::optional<history::Split> split;
};

constexpr auto optional_attributes = [] {
    using enum history::Counter;
    using enum history::Split;
    using enum OptionalAttribute::Nodes;
    return std::array<OptionalAttribute, OptionalCounters::attribute_count>{{
        {&wire::xmit_discard_details, xmit_discards},
        {&wire::rcv_error_details, rcv_switch_relay_errors, switches},
        {&wire::xmit_wait_by_lane, xmit_wait, all, xmit_wait_by_lane},
        {&wire::xmit_words_by_level, xmit_bytes, all, xmit_bytes_by_level},
        {&wire::rcv_words_by_level, rcv_bytes, all, rcv_bytes_by_level},
        {&wire::xmit_congestion, xmit_wait},
        {&wire::rcv_congestion, rcv_packets, others},  // congestion notices are for the ends of a flow
    }};
}();

bool is_wanted(const OptionalAttribute& attribute, const Sweep& sweep, bool on_switch) {
    if (attribute.split) return std::ranges::count(sweep.parts, *attribute.split, &history::Part::split) > 0;
    return attribute.nodes == OptionalAttribute::Nodes::all ||
           on_switch == (attribute.nodes == OptionalAttribute::Nodes::switches);
}

// Nothing for a place in the row that images do not keep.
std::optional<Slot> slot_at(const OptionalAttribute& attribute, std::uint8_t place, const Sweep& sweep) {
    if (attribute.split) {
        const history::Part part{*attribute.split, place};
        return std::ranges::binary_search(sweep.parts, part) ? std::optional{slot_of(part)} : std::nullopt;
    }
    const std::optional<wire::PortCounter> source = attribute.row->counters.at(place);
    return source ? std::optional{slot_of(counter_of(*source))} : std::nullopt;
}

void mark_supported(const OptionalAttribute& attribute, Sample& sample) {
    if (attribute.split) sample.splits.insert(*attribute.split);
    for (const std::optional<wire::PortCounter> source : attribute.row->counters) {
        if (source) sample.supported.insert(counter_of(*source));
    }
}

wire::Mad clear_request(const OptionalAttribute& attribute, const wire::CounterRow& row) {
    wire::Mad mad = performance_request(wire::Method::set, attribute.row->id);
    set_row(mad, *attribute.row, row);
    return mad;
}

// Those of the sample's counts that came from this row and are filling, by their place in it.
std::map<std::uint8_t, Count*> filling_in(const OptionalAttribute& attribute, const Sweep& sweep,
                                          Sample& sample) {
    std::map<std::uint8_t, Count*> filling;
    for (std::uint8_t place = 0; place < attribute.row->length; ++place) {
        const std::optional<Slot> slot = slot_at(attribute, place, sweep);
        if (!slot) continue;
        const auto count = std::ranges::find(sample.counts, *slot, &Count::slot);
        if (count != sample.counts.end() && is_filling(count->value, attribute.row->ceiling()))
            filling[place] = &*count;
    }
    return filling;
}

std::uint16_t bytes_per_tick(std::uint8_t tick, const fabric::Node& node, const fabric::Port& port) {
    // NVIDIA's Quantum switches say 7, and count eight bytes a port whatever its width.
    const bool is_quantum = tick == 7 && node.vendor_id == wire::MellanoxPortInfo::vendor;
    return static_cast<std::uint16_t>((tick + 1U) *
                                      (is_quantum ? 1U : std::max<unsigned>(port.rate.lanes, 1)));
}

// A request that the driver does not know goes up to the programs on its port, so another manager is asked
// nothing that its model of device has not answered elsewhere.
bool is_safe_to_try(const Polling& polling, fabric::PortIndex port, wire::AttributeId attribute) {
    const fabric::Fabric& fabric = *polling.sweep.fabric;
    const fabric::PortIndex end_port = fabric.end_port_of(port);
    const bool is_own =
        end_port == fabric.manager_port() && polling.sweep.managers.self.state == wire::SmState::master;
    return is_own || !fabric[end_port].capabilities.has(wire::Capability::is_sm) ||
           polling.proven.contains(
               {fabric.node_of(port).vendor_id, fabric.node_of(port).device_id, attribute});
}

}  // namespace

void OptionalCounters::read_parts_again() {
    for (PortMemory& memory : ports_) {
        for (std::size_t which = 0; which < attribute_count; ++which) {
            if (optional_attributes.at(which).split) memory.at(which) = {};
        }
    }
}

Task<> OptionalCounters::try_tick(Polling& polling, Channel& channel, fabric::PortIndex port) {
    if (!may_try(polling, tick_support_) || !is_safe_to_try(polling, port, wire::SamplesControl::id))
        co_return;
    const fabric::Node& node = polling.sweep.fabric->node_of(port);
    co_await read_tick(polling, channel, (*polling.sweep.fabric)[port].number);
    if (tick_) polling.proven.emplace(node.vendor_id, node.device_id, wire::SamplesControl::id);
}

Task<Result<>> OptionalCounters::read(Polling& polling, Channel& channel, fabric::PortIndex port,
                                      Sample& sample) {
    const fabric::Node& node = polling.sweep.fabric->node_of(port);
    const fabric::Port& link = (*polling.sweep.fabric)[port];
    ports_.resize(std::max<std::size_t>(ports_.size(), node.port_count + 1U));
    pending_ = ports_[link.number];
    for (std::size_t which = 0; which < attribute_count; ++which) {
        const OptionalAttribute& attribute = optional_attributes.at(which);
        const LastRead& last = pending_.at(which);
        if (support_.at(which).verdict == Support::Verdict::absent ||
            !is_wanted(attribute, polling.sweep, node.is_switch()))
            continue;
        const Count* trigger = sample.find(slot_of(attribute.trigger));
        if (trigger == nullptr) continue;

        const bool has_moved = trigger->value != last.trigger || trigger->is_saturated;
        const bool is_due = last.state == LastRead::State::read && has_moved;
        if (is_due || (last.state == LastRead::State::never && may_try(polling, support_.at(which)) &&
                       is_safe_to_try(polling, port, attribute.row->id))) {
            Result<> outcome = co_await read_row(polling, channel, which, link.number, sample);
            if (!outcome) co_return outcome;
            if (last.state == LastRead::State::read)
                polling.proven.emplace(node.vendor_id, node.device_id, attribute.row->id);
        }
        if (last.state == LastRead::State::read) mark_supported(attribute, sample);
    }

    const bool needs_tick =
        !tick_ && link.number != PortNumber{0} && sample.supported.contains(history::Counter::xmit_wait);
    if (needs_tick) co_await try_tick(polling, channel, port);
    if (tick_) sample.bytes_per_wait_tick = bytes_per_tick(*tick_, node, link);
    co_return Result<>{};
}

Task<Result<>> OptionalCounters::read_row(Polling& polling, Channel& channel, std::size_t which,
                                          PortNumber port, Sample& sample) {
    const OptionalAttribute& attribute = optional_attributes.at(which);
    LastRead& last = pending_.at(which);
    const bool is_first = last.state == LastRead::State::never;
    const wire::Mad question = port_question(attribute.row->id, port);
    Task<Result<wire::Mad>> asking =
        is_first ? try_first(polling, channel, support_.at(which), question) : channel.ask(polling, question);
    const Result<wire::Mad> answer = co_await std::move(asking);
    if (!answer && answer.error().code == ErrorCode::timeout) {
        if (is_first) co_return Result<>{};
        // Should it stay silent about just this attribute, the port must not be stale for ever.
        ports_[port].at(which) = {};
        co_return fail(answer.error());
    }
    const wire::CounterRow row = answer ? row_in(*answer, *attribute.row) : wire::CounterRow{};
    last.state = answer && row.port == port ? LastRead::State::read : LastRead::State::refused;
    if (last.state == LastRead::State::refused) co_return Result<>{};

    std::uint32_t unlisted = 0;
    bool is_unlisted_stuck = false;
    for (std::uint8_t place = 0; place < attribute.row->length; ++place) {
        const std::uint32_t value = row.values.at(place);
        const bool is_saturated = value == attribute.row->ceiling();
        if (const std::optional<Slot> slot = slot_at(attribute, place, polling.sweep)) {
            sample.counts.push_back({.value = value, .slot = *slot, .is_saturated = is_saturated});
        } else {
            unlisted += value;
            is_unlisted_stuck |= is_saturated;
        }
    }
    const bool is_complete = std::exchange(last.unlisted, unlisted) == unlisted && !is_unlisted_stuck;
    if (attribute.split && is_complete) sample.complete_splits.insert(*attribute.split);
    co_return Result<>{};
}

Task<> OptionalCounters::read_tick(Polling& polling, Channel& channel, PortNumber port) {
    const wire::Mad question = performance_request(wire::Method::get, wire::SamplesControl{.port = port});
    const Result<wire::Mad> answer = co_await try_first(polling, channel, tick_support_, question);
    if (answer) {
        tick_ = answer->payload<wire::SamplesControl>().tick;
    } else if (answer.error().code != ErrorCode::timeout) {
        tick_support_.verdict = Support::Verdict::absent;
    }
}

// An agent waits in vain once a sweep at most, so that its ports keep their interval.
bool OptionalCounters::may_try(const Polling& polling, const Support& support) const {
    return support.verdict != Support::Verdict::absent && !has_waited_ &&
           polling.allowance > Duration::zero();
}

Task<Result<wire::Mad>> OptionalCounters::try_first(Polling& polling, Channel& channel, Support& support,
                                                    wire::Mad question) {
    const TimePoint asked = polling.loop.now();
    Result<wire::Mad> answer = co_await channel.ask(polling, question, Channel::Attempts::one);
    polling.allowance -=
        std::max<Duration>((polling.loop.now() - asked) / agents_at_once, least_cost_of_a_request);
    if (answer) {
        support = {.verdict = Support::Verdict::present};
    } else if (answer.error().code == ErrorCode::timeout) {
        has_waited_ = true;
        if (++support.unanswered == most_unanswered_probes) support.verdict = Support::Verdict::absent;
    } else if (answer.error().code == ErrorCode::unsupported &&
               support.verdict == Support::Verdict::unknown) {
        support.verdict = Support::Verdict::absent;
    }
    co_return answer;
}

Task<> OptionalCounters::finish(const Polling& polling, Channel& channel, fabric::PortIndex port,
                                Sample& sample) {
    const PortNumber number = (*polling.sweep.fabric)[port].number;
    for (std::size_t which = 0; which < attribute_count; ++which) {
        const OptionalAttribute& attribute = optional_attributes.at(which);
        if (pending_.at(which).state != LastRead::State::read) continue;
        if (const Count* trigger = sample.find(slot_of(attribute.trigger)))
            pending_.at(which).trigger = trigger->clear == Count::Clear::confirmed ? 0 : trigger->value;
        if (!polling.may_clear) continue;

        const std::map<std::uint8_t, Count*> filling = filling_in(attribute, polling.sweep, sample);
        if (filling.empty()) continue;
        wire::CounterRow order{.port = number};
        for (const auto& [place, count] : filling) order.select |= static_cast<std::uint16_t>(1U << place);
        const Result<wire::Mad> answer = co_await channel.ask(polling, clear_request(attribute, order));
        for (const auto& [place, count] : filling)
            note_clear(*count, answer ? std::optional{row_in(*answer, *attribute.row).values.at(place)}
                                      : std::nullopt);
    }
    ports_[number] = pending_;
}

}  // namespace weft::pm
