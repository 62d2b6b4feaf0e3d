// Ports that were given by GUID or by host name, so that the two spellings can be compared.
#pragma once

#include <set>
#include <vector>

#include "config/policy.hpp"
#include "partition/grants.hpp"

namespace weft::policy {

class PortSet {
public:
    explicit PortSet(const partition::HostDirectory& hosts) : hosts_(hosts) {}

    // A keyword stands only for itself here.
    void add(const config::Selector& selector);

    // The selector, or nothing, or those of a host's GUIDs that are not in the set.
    std::vector<config::Selector> what_is_left_of(const config::Selector& selector) const;
    bool overlaps(const config::Selector& selector) const;
    // Also if a name that is not known yet could turn out to.
    bool may_overlap(const config::Selector& selector) const;

private:
    bool is_unknown_name(const config::Selector& selector) const;

    const partition::HostDirectory& hosts_;
    std::set<config::Selector> selectors_;  // as given, and the GUIDs of the names
    bool has_unknown_names_ = false;
    bool has_guids_ = false;
};

}  // namespace weft::policy
