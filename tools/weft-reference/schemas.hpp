// Parts of the JSON Schema of weft.yaml, and of the OpenAPI description.
#pragma once

#include <string>

#include "base/result.hpp"

namespace weft::reference {

std::string setting_properties();  // fields of an object, without its braces
std::string api_paths();           // likewise

Result<std::string> laid_out_as_json(const std::string& text);

}  // namespace weft::reference
