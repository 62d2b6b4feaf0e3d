#include "pm/agent.hpp"

#include <algorithm>

#include "pm/counts.hpp"

namespace weft::pm {
namespace {

using history::Counter;
using history::CounterSet;
using wire::PortCounters;
using wire::PortCountersExtended;

// An agent that answers ClassPortInfo but not for its ports must not cost a time-out for each of them.
constexpr unsigned most_unanswered_ports = 3;

CounterSet basic_counters(const wire::ClassPortInfo& info) {
    CounterSet counters;
    for (const wire::CounterField& field : PortCounters::fields()) counters.insert(counter_of(field.counter));
    if (!info.has(wire::PerformanceCapability::xmit_wait)) counters.erase(Counter::xmit_wait);
    if (!info.has(wire::PerformanceCapability::qp1_dropped)) counters.erase(Counter::qp1_dropped);
    return counters;
}

CounterSet extended_counters(const wire::ClassPortInfo& info) {
    using enum Counter;
    CounterSet counters;
    const bool has_all = info.has(wire::PerformanceCapability::extended_counters);
    if (!has_all && !info.has(wire::PerformanceCapability::extended_data_counters)) return counters;

    if (info.has(wire::PerformanceCapability2::extended_error_counters)) counters = basic_counters(info);
    for (const Counter counter : {xmit_bytes, rcv_bytes, xmit_packets, rcv_packets}) counters.insert(counter);
    if (has_all) {
        for (const Counter counter :
             {unicast_xmit_packets, unicast_rcv_packets, multicast_xmit_packets, multicast_rcv_packets}) {
            counters.insert(counter);
        }
    }
    return counters;
}

// Where Linux's mlx5 driver answers for a host, it leaves PortSelect 0.
template <class Attribute>
Result<Attribute> counters_in(const Result<wire::Mad>& response, PortNumber asked, bool is_of_a_switch) {
    if (!response) return fail(response.error());
    auto counters = response->payload<Attribute>();
    if (counters.port != asked && (is_of_a_switch || counters.port != PortNumber{0}))
        return fail(ErrorCode::refused, "the answer is for another port");
    return counters;
}

// Takes the wanted counters that the sample does not have yet, and returns the mask that clears those that
// are filling. So the narrow twins of extended counters are left to stick: some devices clear both together.
template <class Attribute>
std::uint32_t take_counters(const Attribute& answer, CounterSet wanted, Sample& sample) {
    std::uint32_t filling = 0;
    for (const wire::CounterField& field : Attribute::fields()) {
        const Counter counter = counter_of(field.counter);
        if (!wanted.contains(counter) || sample.supported.contains(counter)) continue;
        const std::uint64_t value = answer[field.counter];
        sample.supported.insert(counter);
        sample.counts.push_back({.value = value,
                                 .slot = slot_of(counter),
                                 .is_extended = Attribute::id == PortCountersExtended::id,
                                 .is_saturated = value == field.ceiling()});
        if (is_filling(value, field.ceiling())) filling |= field.select_mask();
    }
    return filling;
}

}  // namespace

void Agent::place_in(const fabric::Fabric& fabric, fabric::PortIndex end_port) {
    const fabric::Node& node = fabric.node_of(end_port);
    if (fabric[end_port].lid != channel_.lid()) {
        *this = Agent{};
        channel_ = {node.guid, fabric[end_port].lid};
    }
    end_port_ = fabric[end_port].guid;
    is_switch_ = node.is_switch();
    ports_.clear();
    for (const fabric::PortIndex port : fabric.ports_of(fabric[end_port].node)) {
        const bool has_counters = fabric[port].number != PortNumber{0} || node.enhanced_port0;
        if (fabric.end_port_of(port) == end_port && fabric[port].is_active() && has_counters)
            ports_.push_back(port);
    }
}

Task<> Agent::poll(Polling& polling) {
    using enum Channel::Attempts;
    if (!is_unicast(channel_.lid())) co_return;
    last_tried_ = polling.loop.now();
    optional_counters_.begin_sweep();
    if (!abilities_) {
        const bool is_there = co_await probe(polling, is_silent_ ? one : all);
        if (!is_there) co_return;
    }
    co_await read_ports(polling);
    const auto was_read = [&](fabric::PortIndex port) {
        return polling.sweep.samples[port].status == history::ReadingStatus::ok;
    };
    if (!polling.sweep.managers.only_observes() || std::ranges::none_of(ports_, was_read)) co_return;

    const bool is_ours = co_await still_has_its_lid(polling);
    if (is_ours) co_return;
    for (const fabric::PortIndex port : ports_) polling.sweep.samples[port] = {};
    abilities_.reset();
    optional_counters_ = {};
}

// Counters do not say whose they are, and another manager may give the LID away at any time.
Task<bool> Agent::still_has_its_lid(const Polling& polling) const {
    wire::Mad question;
    question.set_header(
        {.mad_class = wire::MadClass::subnet, .method = wire::Method::get, .attribute = wire::NodeInfo::id});
    const mad::Request request{.packet = {{.lid = channel_.lid()}, question}, .gate = end_port_};
    const Result<wire::Mad> answer = co_await polling.client.exchange(request);
    co_return answer&& mad::check_status(*answer) && answer->payload<wire::NodeInfo>().port_guid == end_port_;
}

Task<> Agent::read_ports(Polling& polling) {
    using enum Channel::Attempts;
    unsigned unanswered = 0;
    for (const fabric::PortIndex port : ports_) {
        const Result<> read = co_await read_port(polling, port);
        if (read || read.error().code != ErrorCode::timeout) continue;
        const bool is_still_there = co_await probe(polling, one);
        if (!is_still_there || ++unanswered == most_unanswered_ports) co_return;
    }
}

// Silence makes us forget all that we have learnt, since the device may come back with other firmware.
Task<bool> Agent::probe(const Polling& polling, Channel::Attempts attempts) {
    const wire::Mad question = performance_request(wire::Method::get, wire::ClassPortInfo{});
    channel_.forget_redirection();
    const Result<wire::Mad> response = co_await channel_.ask(polling, question, attempts);
    is_silent_ = !response && response.error().code == ErrorCode::timeout;
    if (is_silent_) optional_counters_ = {};
    abilities_.reset();
    if (!response && response.error().code != ErrorCode::unsupported) co_return false;

    // An agent without ClassPortInfo still has the mandatory counters.
    const auto info = response ? response->payload<wire::ClassPortInfo>() : wire::ClassPortInfo{};
    abilities_ = Abilities{basic_counters(info), extended_counters(info)};
    co_return true;
}

// The data counters are read first and give the sample its time, since rates matter most for them. Nothing is
// cleared before all is read, since a sample that fails is dropped.
Task<Result<>> Agent::read_port(Polling& polling, fabric::PortIndex port) {
    const PortNumber number = (*polling.sweep.fabric)[port].number;
    Sample sample{.status = history::ReadingStatus::ok};
    sample.counts.reserve(history::all_counters.size());

    if (!abilities_->extended.empty()) {
        const wire::Mad question = port_question(PortCountersExtended::id, number);
        const Result<wire::Mad> response = co_await channel_.ask(polling, question);
        const auto extended = counters_in<PortCountersExtended>(response, number, is_switch_);
        if (extended) {
            take_counters(*extended, abilities_->extended, sample);
            sample.time = polling.loop.now();
        } else if (extended.error().code == ErrorCode::unsupported) {
            abilities_->extended = {};
        } else {
            co_return fail(extended.error());
        }
    }

    PortCounters order{.port = number};
    if ((abilities_->basic.bits() & ~sample.supported.bits()) != 0) {
        const Result<wire::Mad> response =
            co_await channel_.ask(polling, port_question(PortCounters::id, number));
        const auto basic = counters_in<PortCounters>(response, number, is_switch_);
        if (!basic) co_return fail(basic.error());
        if (sample.counts.empty()) sample.time = polling.loop.now();
        order.select = take_counters(*basic, abilities_->basic, sample);
    }

    Result<> outcome = co_await optional_counters_.read(polling, channel_, port, sample);
    if (!outcome) co_return outcome;
    if (polling.may_clear && order.select != 0) co_await clear_filling(polling, order, sample);
    co_await optional_counters_.finish(polling, channel_, port, sample);
    sample.compact();
    polling.sweep.samples[port] = std::move(sample);
    co_return outcome;
}

Task<> Agent::clear_filling(const Polling& polling, PortCounters order, Sample& sample) {
    const Result<wire::Mad> response =
        co_await channel_.ask(polling, performance_request(wire::Method::set, order));
    const auto after = counters_in<PortCounters>(response, order.port, is_switch_);
    for (const wire::CounterField& field : PortCounters::fields()) {
        if ((order.select & field.select_mask()) == 0) continue;
        Count& count = *std::ranges::find(sample.counts, slot_of(counter_of(field.counter)), &Count::slot);
        note_clear(count, after ? std::optional{(*after)[field.counter]} : std::nullopt);
    }
}

}  // namespace weft::pm
