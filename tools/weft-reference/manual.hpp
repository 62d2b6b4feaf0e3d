// Parts of manual pages, in roff.
#pragma once

#include <string>
#include <string_view>

namespace weft::reference {

std::string options_in_roff(std::string_view help);
std::string commands_in_roff();
std::string settings_in_roff();
std::string verbatim_in_roff(std::string_view text);

}  // namespace weft::reference
