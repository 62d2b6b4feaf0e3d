// The options of a program, read from what its --help prints.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace weft::reference {

struct Option {
    std::string names;  // "-h,--help"
    std::string value;  // "FILE", or empty for a flag
    std::string meaning;

    std::string long_name() const { return names.substr(names.find("--")); }
};

std::vector<Option> options_in(std::string_view help);

}  // namespace weft::reference
