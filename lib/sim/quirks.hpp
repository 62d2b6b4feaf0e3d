// Known ways in which real firmware and drivers differ from the plain device. docs/dev/simulator.md gives the
// source of each.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace weft::sim {

enum class Quirk : std::uint8_t {
    refuses_mft_top,
    refuses_above_top,
    drops_above_top,
    boots_with_bad_top,
    hides_extended_speeds,
    refuses_bit_31,
    needs_enabled_speeds,
    keeps_one_key_of_a_pair,
    renames_silently,
    omits_port_select,
    slow_wildcards,
    refuses_wildcards,
    adaptive_routing,
    virtual_ports,
    sharp,
    planes,
};

// In the order of the enum.
constexpr auto quirk_names = std::to_array<std::string_view>(
    {"refuses-mft-top", "refuses-above-top", "drops-above-top", "boots-with-bad-top", "hides-extended-speeds",
     "refuses-bit-31", "needs-enabled-speeds", "keeps-one-key-of-a-pair", "renames-silently",
     "omits-port-select", "slow-wildcards", "refuses-wildcards", "adaptive-routing", "virtual-ports", "sharp",
     "planes"});

}  // namespace weft::sim
