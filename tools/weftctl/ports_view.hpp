// This machine's ports, for people and for scripts.
#pragma once

#include <string>

#include "api/json.hpp"
#include "rdma/devices.hpp"

namespace weft::ctl {

std::string ports_as_text(std::span<const local::Port> ports);
api::Json ports_as_json(const rdma::PortList& list);

std::string_view json_name_of(local::GidType type);  // "roce_v2"

}  // namespace weft::ctl
