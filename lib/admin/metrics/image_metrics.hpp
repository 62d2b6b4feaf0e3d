// The metrics of one image. Names and labels are those of treydock/infiniband_exporter where it has them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "admin/api.hpp"
#include "history/image.hpp"

namespace weft::admin {

// Each level includes those before it.
enum class MetricDetail : std::uint8_t {
    summary,  // nothing for single ports
    brief,    // the cables, and the counters that the shipped alerts and dashboard use
    full,
};

inline constexpr auto metric_detail_names = std::to_array<std::string_view>({"summary", "brief", "full"});

// Keeps the text of the image that was last asked for. For one thread, and not the loop's.
class ImageMetrics {
public:
    SharedText of(const history::ImagePtr& image, MetricDetail detail);

private:
    history::ImagePtr image_;
    std::array<std::optional<SharedText>, metric_detail_names.size()> added_by_level_;
};

}  // namespace weft::admin
