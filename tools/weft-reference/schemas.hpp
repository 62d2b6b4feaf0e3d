// The JSON Schema of weft.yaml, and what any template in JSON needs.
#pragma once

#include <string>

#include <nlohmann/json.hpp>

#include "base/result.hpp"

namespace weft::reference {

using Json = nlohmann::ordered_json;

std::string setting_properties();  // fields of an object, without its braces

std::string without_braces(const Json& object);
Result<std::string> laid_out_as_json(const std::string& text);

}  // namespace weft::reference
