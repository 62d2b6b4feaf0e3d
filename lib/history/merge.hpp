// One image out of two. Pure, so it may run on any thread.
#pragma once

#include "history/image.hpp"

namespace weft::history {

// Deltas and their periods add up, flags combine, and totals are the latest known. Ports are matched by node
// GUID and number. The fabric is the later one, plus the nodes and links that only the earlier one had: what
// died during a span is what its reader is most likely looking for.
ImagePtr merge(const Image& earlier, const Image& later);

}  // namespace weft::history
