// The ports that a query is about: a group, a virtual fabric, a host list, or what two of these share.
// Pure, so it may run on any thread.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/result.hpp"
#include "fabric/host_names.hpp"
#include "history/criteria.hpp"
#include "history/image.hpp"
#include "history/measures.hpp"

namespace weft::history {

// Active ports of one image's fabric.
class PortSet {
public:
    explicit PortSet(const fabric::Fabric& fabric) : is_member_(fabric.ports().size()) {}

    bool contains(fabric::PortIndex port) const { return is_member_[port.value()]; }
    const std::vector<fabric::PortIndex>& ports() const { return ports_; }  // as they were added
    std::vector<fabric::PortIndex> in_lid_order(const fabric::Fabric& fabric) const;

    void add(const fabric::Fabric& fabric, fabric::PortIndex port);  // if it is active
    void keep_only(const PortSet& others);

    Share share;

private:
    std::vector<fabric::PortIndex> ports_;
    std::vector<bool> is_member_;
};

// Turns selections into sets. Names are looked up in an index, so many groups cost no more than their
// members.
class PortFinder {
public:
    PortFinder(const fabric::Fabric& fabric, const fabric::HostNames& hosts)
        : fabric_(fabric), hosts_(hosts) {}

    // A node's name or GUID stands for all its ports. What selects nothing goes into `unmatched`.
    PortSet find(const config::PortSelection& selection, std::vector<std::string>* unmatched = nullptr);
    // It refuses a short name that several hosts have, each in its own domain.
    Result<> check_unambiguous(const config::PortSelection& selection);

private:
    using Name = std::pair<std::string, fabric::NodeIndex>;

    bool add(PortSet& set, Guid guid) const;
    bool add(PortSet& set, config::Keyword keyword) const;
    bool add(PortSet& set, const config::HostName& name);
    bool add_matching(PortSet& set, const std::string& pattern);
    void add_node(PortSet& set, fabric::NodeIndex node) const;
    const std::vector<Name>& names();
    std::vector<std::string_view> hosts_called(const std::string& name);

    const fabric::Fabric& fabric_;
    const fabric::HostNames& hosts_;
    std::vector<Name> names_;  // of hosts and switches, in lower case and in order
};

PortSet all_ports(const fabric::Fabric& fabric);
// Adds the cables between switches that the routes between the set's hosts crossed during the image.
void add_routes_between(PortSet& set, const Image& image, const fabric::HostNames& hosts);

// The built-in ones, then those of the settings.
std::vector<const config::PortGroup*> all_groups(const Criteria& criteria);
Result<const config::PortGroup*> find_group(const Criteria& criteria, std::string_view name);

std::span<const fabric::VirtualFabric> virtual_fabrics_of(const Image& image);
Result<const fabric::VirtualFabric*> find_virtual_fabric(const Image& image, std::string_view name);

// An end port is in a virtual fabric if it holds the key, and a switch's port if it faces such a port. Links
// between switches are in every one, since any of them may carry its packets.
bool is_in(const Image& image, const fabric::VirtualFabric& tenant, fabric::PortIndex port);
PortSet ports_of(const Image& image, const fabric::VirtualFabric& tenant);
Share share_of(const Image& image, const fabric::VirtualFabric& tenant);

// The other virtual fabrics on a port whose traffic its counters cannot tell from this one's.
struct Sharing {
    std::vector<std::string> level;
    std::vector<std::string> lane;  // those above too; all, if the port's lanes are not known
};
Sharing sharing_at(const Image& image, const fabric::VirtualFabric& tenant, fabric::PortIndex port);

}  // namespace weft::history
