#include "pm/agent.hpp"

#include <array>

namespace weft::pm {
namespace {

using history::Counter;
using history::CounterSet;
using wire::PortCounters;
using wire::PortCountersExtended;

// An agent that answers ClassPortInfo but not for its ports must not cost a time-out for each of them.
constexpr unsigned most_unanswered_ports = 3;

constexpr auto counter_of_source = [] {
    std::array<Counter, wire::port_counter_count> counters{};
    for (const auto& info : history::all_counters)
        counters.at(static_cast<std::size_t>(info.source)) = info.counter;
    return counters;
}();

Counter counter_of(const wire::CounterField& field) {
    return counter_of_source[static_cast<std::size_t>(field.counter)];
}

CounterSet basic_counters(const wire::ClassPortInfo& info) {
    CounterSet counters;
    for (const wire::CounterField& field : PortCounters::fields()) counters.insert(counter_of(field));
    if (!info.has(wire::PerformanceCapability::xmit_wait)) counters.erase(Counter::xmit_wait);
    if (!info.has(wire::PerformanceCapability::qp1_dropped)) counters.erase(Counter::qp1_dropped);
    return counters;
}

CounterSet extended_counters(const wire::ClassPortInfo& info) {
    using enum Counter;
    CounterSet counters;
    const bool has_all = info.has(wire::PerformanceCapability::extended_counters);
    if (has_all || info.has(wire::PerformanceCapability::extended_data_counters)) {
        for (const Counter counter : {xmit_bytes, rcv_bytes, xmit_packets, rcv_packets})
            counters.insert(counter);
    }
    if (has_all) {
        for (const Counter counter :
             {unicast_xmit_packets, unicast_rcv_packets, multicast_xmit_packets, multicast_rcv_packets}) {
            counters.insert(counter);
        }
    }
    return counters;
}

template <class Attribute>
Result<Attribute> counters_in(const Result<wire::Mad>& response, PortNumber asked) {
    if (!response) return fail(response.error());
    WEFT_TRY(mad::check_status(*response));
    auto counters = response->payload<Attribute>();
    if (counters.port != asked) return fail(ErrorCode::refused, "the answer is for another port");
    return counters;
}

// Takes the wanted counters that the sample does not have yet.
template <class Attribute>
void take_counters(const Attribute& answer, CounterSet wanted, Sample& sample) {
    for (const wire::CounterField& field : Attribute::fields()) {
        const Counter counter = counter_of(field);
        if (!wanted.contains(counter) || sample.supported.contains(counter)) continue;
        sample.supported.insert(counter);
        sample.values[counter] = answer[field.counter];
        if (answer[field.counter] == field.ceiling()) sample.saturated.insert(counter);
    }
}

// Clearing at half means that no steady rate fills a counter unless it does so from zero in one interval.
// The narrow twins of extended counters are left to stick, since some devices clear both together.
std::uint32_t select_filling(const Sample& sample) {
    std::uint32_t select = 0;
    for (const wire::CounterField& field : PortCounters::fields()) {
        const Counter counter = counter_of(field);
        if (!sample.extended.contains(counter) && sample.values[counter] > field.ceiling() / 2) {
            select |= field.select_mask();
        }
    }
    return select;
}

}  // namespace

void Agent::place_in(const fabric::Fabric& fabric, fabric::PortIndex end_port) {
    if (fabric[end_port].lid != lid_) *this = Agent{};
    const fabric::Node& node = fabric.node_of(end_port);
    node_ = node.guid;
    lid_ = fabric[end_port].lid;
    ports_.clear();
    for (const fabric::PortIndex port : fabric.ports_of(fabric[end_port].node)) {
        const bool has_counters = fabric[port].number != PortNumber{0} || node.enhanced_port0;
        if (fabric.end_port_of(port) == end_port && fabric[port].is_active() && has_counters)
            ports_.push_back(port);
    }
}

Task<> Agent::poll(const Polling& polling) {
    if (!is_unicast(lid_)) co_return;
    last_tried_ = polling.loop.now();
    if (!abilities_) {
        const bool is_there = co_await probe(polling, is_silent_);
        if (!is_there) co_return;
    }
    unsigned unanswered = 0;
    for (const fabric::PortIndex port : ports_) {
        const Result<> read = co_await read_port(polling, port);
        if (read || read.error().code != ErrorCode::timeout) continue;
        const bool is_still_there = co_await probe(polling, true);
        if (!is_still_there || ++unanswered == most_unanswered_ports) co_return;
    }
}

// Silence makes us forget the abilities, since the device may come back with other firmware.
Task<bool> Agent::probe(const Polling& polling, bool only_once) {
    mad::Request question = request(polling, wire::Method::get, wire::ClassPortInfo{});
    if (only_once) question.retries = 0;
    const Result<wire::Mad> response = co_await polling.client.exchange(question);
    is_silent_ = !response;
    abilities_.reset();
    if (!response) co_return false;

    const Result<> status = mad::check_status(*response);
    if (!status && status.error().code != ErrorCode::unsupported) co_return false;
    // An agent without ClassPortInfo still has the mandatory counters.
    const auto info = status ? response->payload<wire::ClassPortInfo>() : wire::ClassPortInfo{};
    abilities_ = Abilities{basic_counters(info), extended_counters(info)};
    co_return true;
}

// The data counters are read first and give the sample its time, since rates matter most for them. The narrow
// ones are read last, so that little is lost before a clear.
Task<Result<>> Agent::read_port(const Polling& polling, fabric::PortIndex port) {
    const PortNumber number = (*polling.sweep.fabric)[port].number;
    Sample sample{.status = history::ReadingStatus::ok};

    if (!abilities_->extended.empty()) {
        const mad::Request question =
            request(polling, wire::Method::get, PortCountersExtended{.port = number});
        const Result<wire::Mad> response = co_await polling.client.exchange(question);
        const auto extended = counters_in<PortCountersExtended>(response, number);
        if (extended) {
            take_counters(*extended, abilities_->extended, sample);
            sample.extended = sample.supported;
            sample.time = polling.loop.now();
        } else if (extended.error().code == ErrorCode::unsupported) {
            abilities_->extended = {};
        } else {
            co_return fail(extended.error());
        }
    }

    const mad::Request question = request(polling, wire::Method::get, PortCounters{.port = number});
    const Result<wire::Mad> response = co_await polling.client.exchange(question);
    const auto basic = counters_in<PortCounters>(response, number);
    if (!basic) co_return fail(basic.error());
    take_counters(*basic, abilities_->basic, sample);
    if (sample.extended.empty()) sample.time = polling.loop.now();

    if (polling.may_clear && select_filling(sample) != 0) co_await clear_filling(polling, number, sample);
    polling.sweep.samples[port] = sample;
    co_return Result<>{};
}

// The answer to a Set holds the counters as they are afterwards. Only one that has fallen is surely cleared.
Task<> Agent::clear_filling(const Polling& polling, PortNumber port, Sample& sample) {
    const PortCounters order{.port = port, .select = select_filling(sample)};
    const mad::Request question = request(polling, wire::Method::set, order);
    const Result<wire::Mad> response = co_await polling.client.exchange(question);
    const auto after = counters_in<PortCounters>(response, port);
    for (const wire::CounterField& field : PortCounters::fields()) {
        if ((order.select & field.select_mask()) == 0) continue;
        const Counter counter = counter_of(field);
        const bool fell = after && (*after)[field.counter] < sample.values[counter];
        (fell ? sample.cleared : sample.maybe_cleared).insert(counter);
    }
}

template <class Attribute>
mad::Request Agent::request(const Polling& polling, wire::Method method, const Attribute& attribute) const {
    mad::Request made{.packet = {.peer = mad::Address::general_services(lid_, polling.pkey_index)},
                      .gate = node_};
    made.packet.mad.set_header(
        {.mad_class = wire::MadClass::performance, .method = method, .attribute = Attribute::id});
    made.packet.mad.set_payload(attribute);
    return made;
}

}  // namespace weft::pm
