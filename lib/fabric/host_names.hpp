// The host names that nodes show. A node's description is its owner's to change, so it proves nothing.
#pragma once

#include <string>
#include <string_view>

#include "base/paged_map.hpp"
#include "fabric/fabric.hpp"

namespace weft::fabric {

// "gpu001" and "mlx5_0" of "gpu001 mlx5_0".
struct ShownName {
    std::string host;    // in lower case; empty if the first word is blank, localhost or no host name
    std::string device;  // what tells a host's cards apart

    static ShownName of(const Node& node);  // by its description
    static ShownName of(std::string_view description);
};

// Factories use more words than a host does: "MT4129 ConnectX7 Mellanox Technologies".
bool is_device_name(std::string_view text);

// They are equal, or one is the other with a domain: "n02" and "n02.lab.example.org".
bool names_agree(std::string_view one, std::string_view other);
bool is_short_for(std::string_view name, std::string_view qualified);

// By node GUID, the hosts that cards belong to whatever they show. An empty name stands for a card that shows
// the name of a host which it is no part of.
using HostNames = PagedMap<Guid, std::string>;

// The node's short name, unless it is known to belong elsewhere. The node-name map outranks both.
std::string_view host_name_of(const Node& node, const HostNames& known);

}  // namespace weft::fabric
