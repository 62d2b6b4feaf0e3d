// Parts of bash completions.
#pragma once

#include <string>
#include <string_view>

namespace weft::reference {

// Entries of an associative array. "freeze" gives what may follow those words, and "nodes --type" the values
// of that option: its choices, or a name in capitals such as FILE.
std::string command_words();

std::string option_words(std::string_view help);  // the same entries for a program's own options
std::string setting_keys();                       // "sm.priority= sm.lmc= ..."

}  // namespace weft::reference
