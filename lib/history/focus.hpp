// The busiest and the worst links of one image. Pure, so it may run on any thread.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "history/image.hpp"
#include "history/measures.hpp"

namespace weft::history {

struct FocusQuery {
    Measure by = Measure::utilization;
    std::size_t offset = 0;  // past the end gives an empty page
    std::size_t limit = 10;
    bool skip_zero = false;  // leave out the links that are idle, or have nothing wrong
    Weights weights;
};

struct LinkEnd {
    fabric::PortIndex port;       // in the image's fabric
    std::optional<double> value;  // nothing if there is no data for this end
};

struct FocusLink {
    LinkEnd port;                 // the end with the higher value, which it always has
    std::optional<LinkEnd> peer;  // nothing if the far end is unknown
};

struct FocusPage {
    std::vector<FocusLink> links;
    std::size_t total = 0;         // on all pages
    std::size_t without_data = 0;  // active links that could not be ranked, as in the first image
};

// Each link once, highest value first. Ties go by node GUID and port number, so pages never overlap.
FocusPage focus(const Image& image, const FocusQuery& query);

}  // namespace weft::history
