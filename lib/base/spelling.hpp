// Names that people type, and help when they mistype them.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace weft {

// Not empty, and only ASCII letters, digits, '.', '_' and '-': safe in a shell, a URL and a file name.
bool is_plain_name(std::string_view text);

// `did you mean "full"?` if one of the choices is close to the word, and otherwise a list of them all.
std::string suggest(std::string_view word, std::span<const std::string_view> choices);

}  // namespace weft
