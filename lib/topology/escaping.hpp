// Nodes' names are chosen by their owners, so each format must be kept from reading one as its own syntax.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

namespace weft::topology {

// Printable text, with each of these characters replaced.
std::string escaped(std::string_view text,
                    std::initializer_list<std::pair<char, std::string_view>> replacements);

// At most that many bytes from the start, and only whole characters.
std::string_view cut_to(std::string_view text, std::size_t bytes);

}  // namespace weft::topology
