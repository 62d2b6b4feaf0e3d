// OpenSM's options as Weft's settings and secrets.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "config/policy.hpp"
#include "migration/opensm_conf.hpp"

namespace weft::migration {

struct Carried {
    std::string key;  // of Weft's setting
    std::string value;
    std::string_view option;
};

// An option that was not at its default, and has no counterpart.
struct LeftOut {
    std::string_view option;
    std::optional<std::string> value;  // nothing for a key
    std::string advice;
};

struct Translation {
    std::vector<Carried> settings;
    std::map<std::string, std::string> secrets;
    std::vector<LeftOut> left_out;
    std::vector<std::string> notes;
};

Result<Translation> translate(const OpenSmConf& conf);

// Two options decide what OpenSM makes of its partitions.conf. Returns a note on each that makes a
// difference.
std::vector<std::string> apply_options(config::Policy& policy, const OpenSmConf& conf);

// What OpenSM writes with `qos TRUE`.
Result<config::LaneTablesByKind> lane_tables_of(const OpenSmConf& conf, std::vector<std::string>& notes);

}  // namespace weft::migration
