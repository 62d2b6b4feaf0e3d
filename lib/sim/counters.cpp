#include "sim/counters.hpp"

#include <algorithm>

namespace weft::sim {

std::uint64_t Counters::read(PortIndex port, Bank bank, wire::PortCounter counter) {
    return count_until(port, loop_.now())[counter][static_cast<std::size_t>(bank)];
}

void Counters::clear(PortIndex port, Bank bank, wire::PortCounter counter) {
    count_until(port, loop_.now())[counter][static_cast<std::size_t>(bank)] = 0;
}

void Counters::add(PortIndex port, wire::PortCounter counter, std::uint64_t count) {
    for (std::uint64_t& value : ports_[port][counter]) value += std::min(count, ~value);
}

void Counters::set(PortIndex port, wire::PortCounter counter, std::uint64_t value) {
    count_until(port, loop_.now())[counter].fill(value);
}

std::uint64_t& Counters::part(PortIndex port, CounterPart part) {
    return count_until(port, loop_.now()).parts[part];
}

void Counters::reset(PortIndex port) {
    count_until(port, loop_.now()).values = {};
    ports_[port].parts.clear();
}

void Counters::stop_rates(TimePoint when) {
    for (const PortIndex port : ports_.indices()) {
        for (Meter& meter : count_until(port, when).meters) meter.rate.per_second = 0;
    }
}

void Counters::add_rate(PortIndex port, CounterRate rate) {
    if (rate.per_second == 0) return;
    std::vector<Meter>& meters = ports_[port].meters;
    const auto found = std::ranges::find_if(meters, [&](const Meter& meter) {
        return meter.rate.counter == rate.counter && meter.rate.per_count == rate.per_count &&
               meter.rate.part == rate.part;
    });
    if (found == meters.end()) {
        meters.push_back({rate});
    } else {
        found->rate.per_second += rate.per_second;
    }
}

Counters::OfPort& Counters::count_until(PortIndex port, TimePoint when) {
    using Wide = __uint128_t;
    OfPort& counters = ports_[port];
    if (when <= counters.counted_until) return counters;
    const auto nanoseconds = static_cast<Wide>((when - counters.counted_until).count());
    for (Meter& meter : counters.meters) {
        const Wide amount = (nanoseconds * meter.rate.per_second) + meter.carried;
        const Wide one_count = Wide{meter.rate.per_count} * std::nano::den;
        const auto count = static_cast<std::uint64_t>(amount / one_count);
        if (meter.rate.part) {
            counters.parts[{meter.rate.counter, *meter.rate.part}] += count;
        } else {
            add(port, meter.rate.counter, count);
        }
        meter.carried = static_cast<std::uint64_t>(amount % one_count);
    }
    counters.counted_until = when;
    return counters;
}

}  // namespace weft::sim
