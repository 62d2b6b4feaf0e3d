// The optional attributes of one agent. Each is probed until it is known whether the device has it, read once
// for every port, and from then on only when a counter that is read anyway says that it may have moved.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "pm/channel.hpp"
#include "wire/optional_counters.hpp"

namespace weft::pm {

class OptionalCounters {
public:
    static constexpr std::size_t attribute_count = 7;

    void begin_sweep() { has_waited_ = false; }
    void read_parts_again();

    // Adds to a sample that has the port's other counters. It fails only if the agent has gone silent.
    Task<Result<>> read(Polling& polling, Channel& channel, fabric::PortIndex port, Sample& sample);
    // Clears what is filling. It ends each port whose reading succeeded, after all other clears.
    Task<> finish(const Polling& polling, Channel& channel, fabric::PortIndex port, Sample& sample);

private:
    struct Support {
        enum class Verdict : std::uint8_t { unknown, present, absent };

        Verdict verdict = Verdict::unknown;
        std::uint8_t unanswered = 0;
    };

    // Of one attribute at one port.
    struct LastRead {
        std::uint64_t trigger = 0;   // the value of the counter that announces it
        std::uint32_t unlisted = 0;  // the sum of the levels that are not in use
        enum class State : std::uint8_t { never, read, refused } state = State::never;
    };
    using PortMemory = std::array<LastRead, attribute_count>;

    bool may_try(const Polling& polling, const Support& support) const;
    Task<Result<wire::Mad>> try_first(Polling& polling, Channel& channel, Support& support,
                                      wire::Mad question);
    Task<Result<>> read_row(Polling& polling, Channel& channel, std::size_t which, PortNumber port,
                            Sample& sample);
    Task<> try_tick(Polling& polling, Channel& channel, fabric::PortIndex port);
    Task<> read_tick(Polling& polling, Channel& channel, PortNumber port);

    std::array<Support, attribute_count> support_{};
    Support tick_support_;
    std::optional<std::uint8_t> tick_;
    Indexed<PortNumber, PortMemory> ports_;
    PortMemory pending_{};     // of the port in hand; it counts only if the whole reading does
    bool has_waited_ = false;  // in vain, for a probe of this sweep
};

}  // namespace weft::pm
