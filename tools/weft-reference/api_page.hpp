// Parts of the API's reference page, in Markdown.
#pragma once

#include <string>

namespace weft::reference {

std::string routes_in_markdown();
std::string records_in_markdown();

}  // namespace weft::reference
