// Ports as the performance queries choose them: the groups of weft.yaml, and the host list of one query.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "config/policy.hpp"

namespace weft::config {

namespace yaml {
struct Value;
}

// Each holds for all the groups together, and for the list of one query.
constexpr std::size_t most_group_members = 1'000'000;
constexpr std::size_t most_name_patterns = 1024;
constexpr std::size_t most_groups = 4096;
// Each pattern is tried on every node, and anyone who may read can ask.
constexpr std::size_t most_patterns_in_a_query = 16;

// The ports that any of these select.
struct PortSelection {
    std::vector<Selector> selectors;
    std::vector<std::string> patterns;  // of names, in lower case, with * and ?

    bool operator==(const PortSelection&) const = default;
};

struct PortGroup {
    std::string name;
    PortSelection members;

    bool operator==(const PortGroup&) const = default;
};

// All, hosts and switches.
const std::vector<PortGroup>& built_in_groups();
// In any letter case, and by Omni-Path's names for them too. Null if there is none.
const PortGroup* find_built_in_group(std::string_view name);

// GUIDs, keywords, host lists and name patterns, with commas between them.
Result<PortSelection> parse_port_selection(std::string_view text);

// A map from names to members, in the order written.
Result<std::vector<PortGroup>> read_port_groups(const yaml::Value& groups);

}  // namespace weft::config
