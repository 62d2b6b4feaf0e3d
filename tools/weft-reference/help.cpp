#include "weft-reference/help.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace weft::reference {
namespace {

// Two spaces part the option from its meaning.
Option option_in(std::string_view line) {
    const std::size_t gap = std::min(line.find("  "), line.size());
    const std::vector<std::string_view> words = split(line.substr(0, gap), ' ');
    return {std::string{words.front()}, std::string{words.size() > 1 ? words[1] : ""},
            std::string{trim(line.substr(gap))}};
}

}  // namespace

std::vector<Option> options_in(std::string_view help) {
    std::vector<Option> options;
    bool is_in_option = false;
    for (const std::string_view line : split(help, '\n')) {
        if (line.starts_with("  -")) {
            options.push_back(option_in(trim(line)));
            is_in_option = true;
        } else if (is_in_option && line.starts_with("   ")) {
            std::string& meaning = options.back().meaning;
            meaning += (meaning.empty() ? "" : " ") + std::string{trim(line)};
        } else {
            is_in_option = false;
        }
    }
    return options;
}

}  // namespace weft::reference
