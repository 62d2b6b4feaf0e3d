// What a fuzz target is. libFuzzer drives one through engine/entry.cpp, and replay_test.cpp runs them all on
// the inputs that are kept.
#pragma once

#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>

#include <fmt/format.h>

namespace weft::fuzz {

// Tries one input, and throws if a property does not hold. It may keep a manager from one input to the next.
using Trial = std::function<void(std::string_view input)>;
using Seeds = std::map<std::string, std::string>;  // by name

struct Target {
    std::string_view name;  // also of its folder under inputs/
    std::function<Trial()> prepare;
    // Binary seeds are made rather than kept, so that they can be read, and follow their formats.
    std::function<Seeds()> make_seeds = [] { return Seeds{}; };
};

Target api_target();
Target history_target();
Target host_list_target();
Target mad_target();
Target policy_target();
Target replication_target();
Target topology_target();

inline void require(bool holds, std::string_view property, std::string_view evidence = {}) {
    if (!holds) throw std::logic_error{fmt::format("it is not true that {}: {}", property, evidence)};
}

// These take from the front of an input. Past its end there are zeros, and no bytes.
inline std::string_view take_bytes(std::string_view& input, std::size_t count) {
    const std::string_view taken = input.substr(0, count);
    input.remove_prefix(taken.size());
    return taken;
}

inline unsigned take_byte(std::string_view& input) {
    return input.empty() ? 0 : static_cast<unsigned char>(take_bytes(input, 1).front());
}

inline unsigned take_two_bytes(std::string_view& input) {
    const unsigned high = take_byte(input);
    return high << 8 | take_byte(input);
}

inline std::string_view take_until(std::string_view& input, char separator) {
    const std::string_view taken = take_bytes(input, input.find(separator));
    take_bytes(input, 1);
    return taken;
}

inline void put_two_bytes(std::string& input, std::size_t number) {
    input += {static_cast<char>(number >> 8), static_cast<char>(number)};
}

}  // namespace weft::fuzz
