#include "wire/link_rate.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "base/text.hpp"

namespace weft::wire {
namespace {

// A speed's code is in the last of the three fields that is not zero.
struct SpeedFacts {
    std::string_view name;
    std::uint8_t base_code;
    std::uint8_t extended_code;
    std::uint8_t extended2_code;
    double nominal_gigabits;  // of one lane
    double data_gigabits;
};

constexpr std::array<SpeedFacts, 10> speed_facts{{
    {"unknown", 0, 0, 0, 0, 0},
    {"SDR", 1, 0, 0, 2.5, 2},
    {"DDR", 2, 0, 0, 5, 4},
    {"QDR", 4, 0, 0, 10, 8},
    {"FDR10", 4, 0, 0, 10, 10},
    {"FDR", 4, 1, 0, 14, 14.0625 * 64 / 66},
    {"EDR", 4, 2, 0, 25, 25},
    {"HDR", 4, 4, 0, 50, 50},
    {"NDR", 4, 8, 0, 100, 100},
    {"XDR", 4, 8, 1, 200, 200},
}};

struct Width {
    std::uint8_t code;
    std::uint8_t lanes;
};

constexpr std::array<Width, 5> widths{{{1, 1}, {16, 2}, {2, 4}, {4, 8}, {8, 12}}};

const SpeedFacts& facts_of(Speed speed) {
    const auto index = static_cast<std::size_t>(speed);
    return speed_facts[index < speed_facts.size() ? index : 0];
}

Speed first_speed_with(std::uint8_t SpeedFacts::* field, std::uint8_t code) {
    const auto* found = std::ranges::find(speed_facts, code, field);
    return found == speed_facts.end() ? Speed::unknown : static_cast<Speed>(found - speed_facts.begin());
}

Speed active_speed(const PortInfo& info, Capabilities capabilities) {
    if (capabilities.has(Capability2::extended_speeds2) && info.extended2_speed_active != 0) {
        return first_speed_with(&SpeedFacts::extended2_code, info.extended2_speed_active);
    }
    if (capabilities.has(Capability::extended_speeds) && info.extended_speed_active != 0) {
        return first_speed_with(&SpeedFacts::extended_code, info.extended_speed_active);
    }
    return first_speed_with(&SpeedFacts::base_code, info.speed_active);
}

}  // namespace

BitRate LinkRate::nominal() const {
    return BitRate::gigabits(facts_of(speed).nominal_gigabits * lanes);
}

BitRate LinkRate::data() const {
    return BitRate::gigabits(facts_of(speed).data_gigabits * lanes);
}

std::string_view to_string(Speed speed) {
    return facts_of(speed).name;
}

std::string to_string(LinkRate rate) {
    if (rate.speed == Speed::unknown || rate.lanes == 0) return "unknown";
    return fmt::format("{}x{}", rate.lanes, to_string(rate.speed));
}

std::optional<LinkRate> parse_link_rate(std::string_view text) {
    const std::string wanted = to_lower(text);
    for (const Width width : widths) {
        if (!wanted.starts_with(fmt::format("{}x", width.lanes))) continue;
        for (std::size_t speed = 1; speed < speed_facts.size(); ++speed) {
            const LinkRate rate{static_cast<Speed>(speed), width.lanes};
            if (to_lower(to_string(rate)) == wanted) return rate;
        }
    }
    return std::nullopt;
}

LinkRate active_rate(const PortInfo& info, Capabilities capabilities) {
    const auto* width = std::ranges::find(widths, info.width_active, &Width::code);
    return {active_speed(info, capabilities), width == widths.end() ? std::uint8_t{0} : width->lanes};
}

LinkRate best_common_rate(const PortInfo& one, Capabilities of_one, const PortInfo& other,
                          Capabilities of_other) {
    using Field = std::uint8_t PortInfo::*;
    const auto common = [&](Field supported, Field enabled) -> std::uint8_t {
        return one.*supported & one.*enabled & other.*supported & other.*enabled;
    };
    PortInfo best{
        .speed_active = std::bit_floor(common(&PortInfo::speeds_supported, &PortInfo::speeds_enabled)),
        .extended2_speed_active = std::bit_floor(
            common(&PortInfo::extended2_speeds_supported, &PortInfo::extended2_speeds_enabled)),
        .extended_speed_active =
            std::bit_floor(common(&PortInfo::extended_speeds_supported, &PortInfo::extended_speeds_enabled))};
    for (const Width width : widths) {
        if (width.lanes <= 4 &&
            (common(&PortInfo::widths_supported, &PortInfo::widths_enabled) & width.code) != 0)
            best.width_active = width.code;
    }
    return active_rate(
        best, {of_one.mask & of_other.mask, static_cast<std::uint16_t>(of_one.mask2 & of_other.mask2)});
}

void show_active_rate(PortInfo& info, LinkRate rate) {
    const auto* width = std::ranges::find(widths, rate.lanes, &Width::lanes);
    info.width_active = width == widths.end() ? 0 : width->code;
    info.speed_active = facts_of(rate.speed).base_code;
    info.extended_speed_active = facts_of(rate.speed).extended_code;
    info.extended2_speed_active = facts_of(rate.speed).extended2_code;
}

}  // namespace weft::wire
