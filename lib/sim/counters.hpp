// Every port's counters. Nothing ticks: a counter has a rate, and is brought up to date when it is read.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "base/event_loop.hpp"
#include "sim/hardware.hpp"
#include "wire/performance.hpp"

namespace weft::sim {

// A port counts everything three times over, since each attribute is cleared by itself.
enum class Bank : std::uint8_t { narrow, extended, never_cleared };

constexpr std::uint32_t wait_tick_bytes = 32;  // on each lane

// What one service level sent or received, or how long one lane waited.
struct CounterPart {
    wire::PortCounter counter;
    std::uint8_t index = 0;

    auto operator<=>(const CounterPart&) const = default;
};

// What the physical layer counts beside the symbol errors.
constexpr CounterPart fec_corrected{wire::PortCounter::symbol_errors, 0};
constexpr CounterPart fec_uncorrectable{wire::PortCounter::symbol_errors, 1};

struct CounterRate {
    wire::PortCounter counter;
    std::uint64_t per_second = 0;
    std::uint32_t per_count = 1;       // such as 4, for a rate in bytes and a counter of words
    std::optional<std::uint8_t> part;  // it goes to this part, and not to the whole
};

class Counters {
public:
    Counters(const EventLoop& loop, std::size_t ports) : loop_(loop), ports_(ports) {}

    std::uint64_t read(PortIndex port, Bank bank, wire::PortCounter counter);
    void clear(PortIndex port, Bank bank, wire::PortCounter counter);
    void add(PortIndex port, wire::PortCounter counter, std::uint64_t count);
    void set(PortIndex port, wire::PortCounter counter, std::uint64_t value);
    std::uint64_t& part(PortIndex port, CounterPart part);
    void reset(PortIndex port);

    // Ends all rates at `when`, which is no earlier than the last reading. Those added next start then.
    void stop_rates(TimePoint when);
    void add_rate(PortIndex port, CounterRate rate);

private:
    using Banks = std::array<std::uint64_t, 3>;

    struct Meter {
        CounterRate rate;
        std::uint64_t carried = 0;  // the part of a count that was left over, so that none is lost
    };

    struct OfPort {
        std::array<Banks, wire::port_counter_count> values{};
        std::map<CounterPart, std::uint64_t> parts;
        std::vector<Meter> meters;
        TimePoint counted_until;

        Banks& operator[](wire::PortCounter counter) { return values[static_cast<std::size_t>(counter)]; }
    };

    OfPort& count_until(PortIndex port, TimePoint when);

    const EventLoop& loop_;
    Indexed<PortIndex, OfPort> ports_;
};

}  // namespace weft::sim
