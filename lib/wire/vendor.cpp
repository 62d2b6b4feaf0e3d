#include "wire/vendor.hpp"

#include "wire/layout.hpp"

namespace weft::wire {

void layout(auto& field, VendorCapabilities& capabilities) {
    array_layout(field, 0, 32, capabilities.words);
}
template struct Codec<VendorCapabilities>;

void layout(auto& field, AdaptiveRoutingInfo& info) {
    field(27, 1, info.has_fast_recovery_on);
    field(31, 1, info.is_on);
}
template struct Codec<AdaptiveRoutingInfo>;

void layout(auto& field, VirtualizationInfo& info) {
    field(16, 16, info.highest_index);
    field(32, 1, info.is_on);
}
template struct Codec<VirtualizationInfo>;

void layout(auto& field, HierarchyInfo& info) {
    field(0, 64, info.template_id);
}
template struct Codec<HierarchyInfo>;

}  // namespace weft::wire
