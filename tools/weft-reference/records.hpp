// The types of objects that the API's replies are made of.
#pragma once

#include <map>
#include <string>

#include "api/shape.hpp"

namespace weft::reference {

std::map<std::string, api::Shape> reply_records();  // by name

}  // namespace weft::reference
