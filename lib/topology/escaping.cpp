#include "topology/escaping.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace weft::topology {

std::string escaped(std::string_view text,
                    std::initializer_list<std::pair<char, std::string_view>> replacements) {
    std::string safe;
    for (const char letter : printable(text)) {
        const auto* found =
            std::ranges::find(replacements, letter, &std::pair<char, std::string_view>::first);
        safe += found == replacements.end() ? std::string_view{&letter, 1} : found->second;
    }
    return safe;
}

std::string_view cut_to(std::string_view text, std::size_t bytes) {
    const auto continues_character = [](char byte) { return (byte & 0xc0) == 0x80; };
    while (bytes > 0 && bytes < text.size() && continues_character(text[bytes])) --bytes;
    return text.substr(0, bytes);
}

}  // namespace weft::topology
