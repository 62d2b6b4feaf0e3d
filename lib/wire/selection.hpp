// The MTU, rate and lifetime of a path or a group, and how a request asks for them (IBA 15.2.5.16).
#pragma once

#include <cstdint>
#include <optional>

#include "base/ids.hpp"
#include "base/units.hpp"
#include "wire/port_info.hpp"

namespace weft::wire {

using RateCode = Id<struct RateCodeTag, std::uint8_t>;      // not in the order of speed
using PacketLife = Id<struct PacketLifeTag, std::uint8_t>;  // 4.096 us * 2^n

BitRate bit_rate(RateCode code);     // zero for an unknown code
RateCode code_within(BitRate rate);  // the fastest that is no faster, or else the slowest of all
Mtu mtu_within(unsigned bytes);      // likewise

// What a code stands for, to compare with others of its kind. Zero for an unknown code.
inline std::uint64_t magnitude(Mtu mtu) {
    return byte_count(mtu);
}
inline std::uint64_t magnitude(RateCode code) {
    return bit_rate(code).bits_per_second;
}
inline std::uint64_t magnitude(PacketLife life) {
    return life.value() + 1U;
}

std::optional<Mtu> next_below(Mtu mtu);
std::optional<RateCode> next_below(RateCode code);
std::optional<PacketLife> next_below(PacketLife life);

enum class Selector : std::uint8_t { greater_than, less_than, exactly, best };

template <class Code>
struct Selected {
    Code code{};
    Selector selector = Selector::exactly;

    bool accepts(Code offered) const {
        switch (selector) {
            case Selector::greater_than: return magnitude(offered) > magnitude(code);
            case Selector::less_than: return magnitude(offered) < magnitude(code);
            case Selector::exactly: return offered == code;
            case Selector::best: break;
        }
        return true;
    }

    // The largest value that is acceptable and no more than `most`.
    std::optional<Code> choose(Code most) const {
        if (accepts(most)) return most;
        if (selector == Selector::less_than) return next_below(code);
        if (selector == Selector::exactly && magnitude(code) < magnitude(most)) return code;
        return std::nullopt;
    }

    bool operator==(const Selected&) const = default;
};

std::string to_string(Selected<Mtu> mtu);        // "2048", "more than 1024"
std::string to_string(Selected<RateCode> rate);  // "100 Gb/s"

}  // namespace weft::wire
