// The section qos of a policy file, read and written.
#pragma once

#include <string>

#include "config/qos.hpp"
#include "config/yaml.hpp"

namespace weft::config {

Result<QosPtr> read_qos(const yaml::Value& map);  // null if it says nothing
std::string to_yaml(const Qos& qos);

}  // namespace weft::config
