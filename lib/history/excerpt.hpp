// The part of a fabric that some partitions' owner may see: the ports that hold their keys, and the switch
// ports that face those. Whatever is asked of an excerpt can give nothing else away. Pure, so for any thread.
#pragma once

#include <functional>

#include "history/image.hpp"

namespace weft::history {

using OwnsKey = std::function<bool(PKey)>;

fabric::Snapshot excerpt_of(const fabric::Snapshot& whole, const OwnsKey& owns);
// A link that another partition uses as much has no readings.
ImagePtr excerpt_of(const Image& whole, const OwnsKey& owns);

}  // namespace weft::history
