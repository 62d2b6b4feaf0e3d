// Parts of the OpenAPI description. Each is the fields of an object, without its braces.
#pragma once

#include <string>

namespace weft::reference {

std::string openapi_paths();
std::string openapi_schemas();

}  // namespace weft::reference
