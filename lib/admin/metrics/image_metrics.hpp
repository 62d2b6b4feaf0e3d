// The metrics of one image. Names and labels are those of treydock/infiniband_exporter where it has them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "api/http.hpp"
#include "history/image.hpp"

namespace weft::admin {

// Each level includes those before it. The API names them in this order.
enum class MetricDetail : std::uint8_t {
    summary,  // nothing for single ports
    brief,    // the cables, and the counters that the shipped alerts and dashboard use
    full,
};

// The series of the nodes and ports alone, up to that level.
api::SharedText port_metrics(const history::Image& image, MetricDetail detail);

// Keeps the text of the image that was last asked for. For one thread, and not the loop's.
class ImageMetrics {
public:
    api::SharedText of(const history::ImagePtr& image, MetricDetail detail);

private:
    history::ImagePtr image_;
    std::array<std::optional<api::SharedText>, static_cast<std::size_t>(MetricDetail::full) + 1>
        added_by_level_;
};

}  // namespace weft::admin
