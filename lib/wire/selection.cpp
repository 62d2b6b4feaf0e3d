#include "wire/selection.hpp"

#include <algorithm>
#include <array>

namespace weft::wire {
namespace {

// By code.
constexpr auto megabits_of_rate_codes = std::to_array<std::uint32_t>(
    {0,       0,       2'500,  10'000,  30'000,  5'000,   20'000,   40'000,  60'000,
     80'000,  120'000, 14'000, 56'000,  112'000, 168'000, 25'000,   100'000, 200'000,
     300'000, 28'000,  50'000, 400'000, 600'000, 800'000, 1'200'000});

constexpr RateCode slowest_rate{2};

std::string_view words_for(Selector selector) {
    if (selector == Selector::greater_than) return "more than ";
    return selector == Selector::less_than ? "less than " : "";
}

}  // namespace

std::string to_string(Selected<Mtu> mtu) {
    return fmt::format("{}{}", words_for(mtu.selector), byte_count(mtu.code));
}

std::string to_string(Selected<RateCode> rate) {
    return fmt::format("{}{}", words_for(rate.selector), to_string(bit_rate(rate.code)));
}

BitRate bit_rate(RateCode code) {
    if (code.value() >= megabits_of_rate_codes.size()) return {};
    return {std::uint64_t{megabits_of_rate_codes[code.value()]} * 1'000'000};
}

RateCode code_within(BitRate rate) {
    const auto* const exact = std::ranges::find(megabits_of_rate_codes, rate.bits_per_second / 1'000'000);
    if (exact != megabits_of_rate_codes.end() && *exact != 0)
        return RateCode{exact - megabits_of_rate_codes.begin()};
    RateCode fastest = slowest_rate;
    for (std::size_t number = 0; number < megabits_of_rate_codes.size(); ++number) {
        const BitRate candidate = bit_rate(RateCode{number});
        if (candidate <= rate && candidate > bit_rate(fastest)) fastest = RateCode{number};
    }
    return fastest;
}

Mtu mtu_within(unsigned bytes) {
    Mtu mtu = Mtu::bytes_4096;
    while (byte_count(mtu) > bytes && mtu != Mtu::bytes_256) mtu = *next_below(mtu);
    return mtu;
}

std::optional<Mtu> next_below(Mtu mtu) {
    if (mtu <= Mtu::bytes_256) return std::nullopt;
    return static_cast<Mtu>(static_cast<unsigned>(mtu) - 1);
}

std::optional<RateCode> next_below(RateCode code) {
    if (bit_rate(code) <= bit_rate(slowest_rate)) return std::nullopt;
    return code_within({bit_rate(code).bits_per_second - 1});
}

std::optional<PacketLife> next_below(PacketLife life) {
    if (life == PacketLife{}) return std::nullopt;
    return PacketLife{life.value() - 1};
}

}  // namespace weft::wire
