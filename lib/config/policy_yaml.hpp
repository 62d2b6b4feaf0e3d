// The schema of partitions.yaml.
#pragma once

#include "base/result.hpp"
#include "config/policy_builder.hpp"
#include "config/yaml.hpp"

namespace weft::config {

Result<> read_yaml_policy(const yaml::Value& root, PolicyBuilder& builder);

}  // namespace weft::config
