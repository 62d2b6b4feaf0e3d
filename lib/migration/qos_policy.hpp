// OpenSM's qos-policy.conf as rules that give every path what OpenSM would give it.
#pragma once

#include <string>
#include <vector>

#include "base/result.hpp"
#include "config/policy.hpp"

namespace weft::migration {

struct ImportedRules {
    std::vector<config::PathRule> rules;
    std::vector<std::string> notes;  // one for each thing that is not carried over, with its line
};

// Port groups may name the partitions of `policy`. An error has its place.
Result<ImportedRules> parse_qos_policy(std::string_view text, std::string_view file_name,
                                       const config::Policy& policy);

}  // namespace weft::migration
