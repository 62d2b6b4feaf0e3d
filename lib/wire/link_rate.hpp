// A link's speed and width, and how PortInfo spreads them over four fields.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/units.hpp"
#include "wire/port_info.hpp"

namespace weft::wire {

enum class Speed : std::uint8_t { unknown, sdr, ddr, qdr, fdr10, fdr, edr, hdr, ndr, xdr };

struct LinkRate {
    Speed speed = Speed::unknown;
    std::uint8_t lanes = 0;  // 1, 2, 4, 8 or 12; 0 if unknown

    BitRate nominal() const;  // as sold, and as the SA states it: 4xQDR is 40 Gb/s
    BitRate data() const;     // what the line code leaves for packets: 4xQDR is 32 Gb/s
    bool operator==(const LinkRate&) const = default;
};

std::string_view to_string(Speed speed);                         // "HDR"
std::string to_string(LinkRate rate);                            // "4xHDR"
std::optional<LinkRate> parse_link_rate(std::string_view text);  // the same, in either case

// FDR10 shows as QDR here. For a switch's port, pass the capabilities of port 0.
LinkRate active_rate(const PortInfo& info, Capabilities capabilities);

// The best that two ports both support and have enabled, up to 4x: devices show wider ones that they have no
// connector for.
LinkRate best_common_rate(const PortInfo& one, Capabilities of_one, const PortInfo& other,
                          Capabilities of_other);

// The other way round, as an agent would fill in the active fields.
void show_active_rate(PortInfo& info, LinkRate rate);

}  // namespace weft::wire
