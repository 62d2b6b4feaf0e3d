// The specification's names for things, for messages.
#pragma once

#include <string_view>

#include "wire/mad.hpp"
#include "wire/notice.hpp"

namespace weft::wire {

std::string_view smp_attribute_name(AttributeId attribute);  // "PortInfo"
std::string_view trap_name(TrapNumber number);               // "Link state change"

}  // namespace weft::wire
