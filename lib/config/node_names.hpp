// The node-name map that infiniband-diags and OpenSM read: lines of `0x0002c90300000020 "gpu001"`.
#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <string>

#include "base/ids.hpp"
#include "base/result.hpp"

namespace weft::config {

constexpr std::size_t most_node_name_map_bytes = 8 << 20;
constexpr std::size_t most_node_names = 250'000;

using NodeNames = std::map<Guid, std::string>;  // by node GUID; printable, in the case written

// Any error refuses the whole file, as "FILE:LINE:COLUMN: cause".
Result<NodeNames> load_node_names(const std::filesystem::path& file);

}  // namespace weft::config
