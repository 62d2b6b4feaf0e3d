// Which host a card belongs to. docs/hosts.md has the rules, and what each guards against.
#pragma once

#include "policy/revision.hpp"

namespace weft::policy {

// The hosts once their cards have followed what the fabric shows and the policy grants. They are the same
// object if no card changes. `written_anew` are ports that an administrator has just named by their GUIDs.
HostsPtr track_hosts(const HostsPtr& hosts, const Revision& revision, const fabric::Fabric& fabric,
                     const config::NodeNames& given_names, const std::set<Guid>& written_anew = {});

// The ports that the policy singles out, as members or as exceptions.
struct ListedPorts {
    ListedPorts(const config::Policy& policy, const Hosts& hosts);

    std::set<Guid> by_guid;  // or by the node-name map
    std::set<Guid> by_name;
    // A keyword makes a tenant of all hosts but some. One that takes all alike, or only as limited members,
    // is for shared services.
    bool has_keyword_tenant = false;

    bool contains(Guid port) const { return by_guid.contains(port) || by_name.contains(port); }
};

}  // namespace weft::policy
