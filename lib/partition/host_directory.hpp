// The ports that host names stand for.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/paged_map.hpp"
#include "config/policy.hpp"

namespace weft::partition {

// A host may be here under several names.
using HostDirectory = PagedMap<std::string, std::vector<Guid>>;

// The entry of that very name, or else one for each host whose name differs only by a domain.
std::vector<HostDirectory::Iterator> hosts_called(std::string_view name, const HostDirectory& hosts);

// Nothing for a keyword, nor for a name that is unknown or ambiguous. It refers to its arguments.
std::span<const Guid> guids_of(const config::Selector& selector, const HostDirectory& hosts);

}  // namespace weft::partition
