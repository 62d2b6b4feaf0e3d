// The busiest and the worst links of one image. Pure, so it may run on any thread.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "history/conditions.hpp"
#include "history/measures.hpp"
#include "history/port_set.hpp"

namespace weft::history {

// What can be amiss with a port's reading. Several may hold at once.
enum class PortStatus : std::uint8_t {
    no_response,
    not_polled,
    unexpected_clear,
    clear_failed,
    saturated,
    unknown_peer
};

// Permanent, and in the order of the enum.
inline constexpr auto port_status_names = std::to_array<std::string_view>(
    {"no_response", "not_polled", "unexpected_clear", "clear_failed", "saturated", "unknown_peer"});

bool has_status(const Image& image, fabric::PortIndex port, PortStatus status);

struct FocusQuery {
    Measure by = Measure::utilization;
    std::size_t offset = 0;  // past the end gives an empty page
    std::size_t limit = 10;
    bool skip_zero = false;  // leave out the links that are idle, or have nothing wrong
    Weights weights;
    bool lowest_first = false;
    // One end of a link must meet both of these, and be a member.
    Conditions where;
    std::optional<PortStatus> status;
};

struct LinkEnd {
    fabric::PortIndex port;       // in the image's fabric
    std::optional<double> value;  // nothing if there is no data for this end
};

struct FocusLink {
    LinkEnd port;                 // of the ends that meet the query, the one that ranks first
    std::optional<LinkEnd> peer;  // nothing if the far end is unknown
};

struct FocusPage {
    std::vector<FocusLink> links;
    std::size_t total = 0;         // on all pages
    std::size_t without_data = 0;  // active links that could not be ranked, as in the first image
    std::size_t shared = 0;        // links whose load is not the virtual fabric's alone
};

// Each link with an end in the set, once. Ties go by node GUID and port number, so pages never overlap. A
// link without a value is listed, last, only if it was asked for by its status or by conditions.
FocusPage focus(const Image& image, const PortSet& set, const FocusQuery& query);

}  // namespace weft::history
