#include "wire/names.hpp"

#include <endian.h>

// The two functions of libopensm that are used. Its headers are not included, as they leak macros and need
// its build settings.
extern "C" {
const char* ib_get_sm_attr_str(std::uint16_t big_endian_attribute);
const char* ib_get_trap_str(std::uint16_t big_endian_number);
}

namespace weft::wire {

std::string_view smp_attribute_name(AttributeId attribute) {
    switch (attribute) {
        case AttributeId::hierarchy_info: return "HierarchyInfo";
        case AttributeId::general_info: return "GeneralInfo";
        case AttributeId::adaptive_routing_info: return "AdaptiveRoutingInfo";
        case AttributeId::mellanox_port_info: return "MlnxExtPortInfo";
        case AttributeId::virtualization_info: return "VirtualizationInfo";
        default: return ib_get_sm_attr_str(htobe16(static_cast<std::uint16_t>(attribute)));
    }
}

std::string_view trap_name(TrapNumber number) {
    return ib_get_trap_str(htobe16(static_cast<std::uint16_t>(number)));
}

}  // namespace weft::wire
