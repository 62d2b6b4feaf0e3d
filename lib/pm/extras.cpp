#include "pm/extras.hpp"

#include <algorithm>
#include <map>

#include "pm/counts.hpp"

namespace weft::pm {
namespace {

// Some agents drop what they do not know. One lost packet must not be taken for that.
constexpr unsigned most_unanswered_probes = 3;
constexpr Duration least_cost_of_a_request = 100us;

struct Extra {
    enum class Nodes : std::uint8_t { all, switches, others };

    const wire::RowAttribute* row;
    history::Counter herald;  // while this stands still, so does the row
    Nodes nodes = Nodes::all;
    std::optional<history::Split> split;
};

constexpr auto all_extras = [] {
    using enum history::Counter;
    using enum history::Split;
    using enum Extra::Nodes;
    return std::array<Extra, Extras::attribute_count>{{
        {&wire::xmit_discard_details, xmit_discards},
        {&wire::rcv_error_details, rcv_switch_relay_errors, switches},
        {&wire::xmit_wait_by_lane, xmit_wait, all, xmit_wait_by_lane},
        {&wire::xmit_words_by_level, xmit_bytes, all, xmit_bytes_by_level},
        {&wire::rcv_words_by_level, rcv_bytes, all, rcv_bytes_by_level},
        {&wire::xmit_congestion, xmit_wait},
        {&wire::rcv_congestion, rcv_packets, others},  // congestion notices are for the ends of a flow
    }};
}();

bool is_wanted(const Extra& extra, const Sweep& sweep, bool on_switch) {
    if (extra.split) return std::ranges::count(sweep.parts, *extra.split, &history::Part::split) > 0;
    return extra.nodes == Extra::Nodes::all || on_switch == (extra.nodes == Extra::Nodes::switches);
}

// Nothing for a place in the row that images do not keep.
std::optional<Slot> slot_at(const Extra& extra, std::uint8_t place, const Sweep& sweep) {
    if (extra.split) {
        const history::Part part{*extra.split, place};
        return std::ranges::binary_search(sweep.parts, part) ? std::optional{slot_of(part)} : std::nullopt;
    }
    const std::optional<wire::PortCounter> source = extra.row->counters.at(place);
    return source ? std::optional{slot_of(counter_of(*source))} : std::nullopt;
}

void mark_supported(const Extra& extra, Sample& sample) {
    if (extra.split) sample.splits.insert(*extra.split);
    for (const std::optional<wire::PortCounter> source : extra.row->counters) {
        if (source) sample.supported.insert(counter_of(*source));
    }
}

wire::Mad clear_request(const Extra& extra, const wire::CounterRow& row) {
    wire::Mad mad = performance_request(wire::Method::set, extra.row->id);
    set_row(mad, *extra.row, row);
    return mad;
}

// Those of the sample's counts that came from this row and are filling, by their place in it.
std::map<std::uint8_t, Count*> filling_in(const Extra& extra, const Sweep& sweep, Sample& sample) {
    std::map<std::uint8_t, Count*> filling;
    for (std::uint8_t place = 0; place < extra.row->length; ++place) {
        const std::optional<Slot> slot = slot_at(extra, place, sweep);
        if (!slot) continue;
        const auto count = std::ranges::find(sample.counts, *slot, &Count::slot);
        if (count != sample.counts.end() && is_filling(count->value, extra.row->ceiling()))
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

void Extras::read_parts_afresh() {
    for (PortMemory& memory : ports_) {
        for (std::size_t which = 0; which < attribute_count; ++which) {
            if (all_extras.at(which).split) memory.at(which) = {};
        }
    }
}

Task<> Extras::try_tick(Polling& polling, Channel& channel, fabric::PortIndex port) {
    if (!may_try(polling, tick_support_) || !is_safe_to_try(polling, port, wire::SamplesControl::id))
        co_return;
    const fabric::Node& node = polling.sweep.fabric->node_of(port);
    co_await read_tick(polling, channel, (*polling.sweep.fabric)[port].number);
    if (tick_) polling.proven.emplace(node.vendor_id, node.device_id, wire::SamplesControl::id);
}

Task<Result<>> Extras::read(Polling& polling, Channel& channel, fabric::PortIndex port, Sample& sample) {
    const fabric::Node& node = polling.sweep.fabric->node_of(port);
    const fabric::Port& link = (*polling.sweep.fabric)[port];
    ports_.resize(std::max<std::size_t>(ports_.size(), node.port_count + 1U));
    pending_ = ports_[link.number];
    for (std::size_t which = 0; which < attribute_count; ++which) {
        const Extra& extra = all_extras.at(which);
        const LastRead& last = pending_.at(which);
        if (support_.at(which).verdict == Support::Verdict::absent ||
            !is_wanted(extra, polling.sweep, node.is_switch()))
            continue;
        const Count* herald = sample.find(slot_of(extra.herald));
        if (herald == nullptr) continue;

        const bool has_moved = herald->value != last.herald || herald->is_saturated;
        const bool is_due = last.state == LastRead::State::read && has_moved;
        if (is_due || (last.state == LastRead::State::never && may_try(polling, support_.at(which)) &&
                       is_safe_to_try(polling, port, extra.row->id))) {
            Result<> outcome = co_await read_row(polling, channel, which, link.number, sample);
            if (!outcome) co_return outcome;
            if (last.state == LastRead::State::read)
                polling.proven.emplace(node.vendor_id, node.device_id, extra.row->id);
        }
        if (last.state == LastRead::State::read) mark_supported(extra, sample);
    }

    const bool needs_tick =
        !tick_ && link.number != PortNumber{0} && sample.supported.contains(history::Counter::xmit_wait);
    if (needs_tick) co_await try_tick(polling, channel, port);
    if (tick_) sample.bytes_per_wait_tick = bytes_per_tick(*tick_, node, link);
    co_return Result<>{};
}

Task<Result<>> Extras::read_row(Polling& polling, Channel& channel, std::size_t which, PortNumber port,
                                Sample& sample) {
    const Extra& extra = all_extras.at(which);
    LastRead& last = pending_.at(which);
    const bool is_first = last.state == LastRead::State::never;
    const wire::Mad question = port_question(extra.row->id, port);
    Task<Result<wire::Mad>> asking =
        is_first ? try_first(polling, channel, support_.at(which), question) : channel.ask(polling, question);
    const Result<wire::Mad> answer = co_await std::move(asking);
    if (!answer && answer.error().code == ErrorCode::timeout) {
        if (is_first) co_return Result<>{};
        // Should it stay silent about just this attribute, the port must not be stale for ever.
        ports_[port].at(which) = {};
        co_return fail(answer.error());
    }
    const wire::CounterRow row = answer ? row_in(*answer, *extra.row) : wire::CounterRow{};
    last.state = answer && row.port == port ? LastRead::State::read : LastRead::State::refused;
    if (last.state == LastRead::State::refused) co_return Result<>{};

    std::uint32_t unlisted = 0;
    bool is_unlisted_stuck = false;
    for (std::uint8_t place = 0; place < extra.row->length; ++place) {
        const std::uint32_t value = row.values.at(place);
        const bool is_saturated = value == extra.row->ceiling();
        if (const std::optional<Slot> slot = slot_at(extra, place, polling.sweep)) {
            sample.counts.push_back({.value = value, .slot = *slot, .is_saturated = is_saturated});
        } else {
            unlisted += value;
            is_unlisted_stuck |= is_saturated;
        }
    }
    const bool is_complete = std::exchange(last.unlisted, unlisted) == unlisted && !is_unlisted_stuck;
    if (extra.split && is_complete) sample.complete_splits.insert(*extra.split);
    co_return Result<>{};
}

Task<> Extras::read_tick(Polling& polling, Channel& channel, PortNumber port) {
    const wire::Mad question = performance_request(wire::Method::get, wire::SamplesControl{.port = port});
    const Result<wire::Mad> answer = co_await try_first(polling, channel, tick_support_, question);
    if (answer) {
        tick_ = answer->payload<wire::SamplesControl>().tick;
    } else if (answer.error().code != ErrorCode::timeout) {
        tick_support_.verdict = Support::Verdict::absent;
    }
}

// An agent waits in vain once a sweep at most, so that its ports keep their interval.
bool Extras::may_try(const Polling& polling, const Support& support) const {
    return support.verdict != Support::Verdict::absent && !has_waited_ &&
           polling.allowance > Duration::zero();
}

Task<Result<wire::Mad>> Extras::try_first(Polling& polling, Channel& channel, Support& support,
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

Task<> Extras::finish(const Polling& polling, Channel& channel, fabric::PortIndex port, Sample& sample) {
    const PortNumber number = (*polling.sweep.fabric)[port].number;
    for (std::size_t which = 0; which < attribute_count; ++which) {
        const Extra& extra = all_extras.at(which);
        if (pending_.at(which).state != LastRead::State::read) continue;
        if (const Count* herald = sample.find(slot_of(extra.herald)))
            pending_.at(which).herald = herald->clear == Count::Clear::confirmed ? 0 : herald->value;
        if (!polling.may_clear) continue;

        const std::map<std::uint8_t, Count*> filling = filling_in(extra, polling.sweep, sample);
        if (filling.empty()) continue;
        wire::CounterRow order{.port = number};
        for (const auto& [place, count] : filling) order.select |= static_cast<std::uint16_t>(1U << place);
        const Result<wire::Mad> answer = co_await channel.ask(polling, clear_request(extra, order));
        for (const auto& [place, count] : filling)
            note_clear(*count,
                       answer ? std::optional{row_in(*answer, *extra.row).values.at(place)} : std::nullopt);
    }
    ports_[number] = pending_;
}

}  // namespace weft::pm
