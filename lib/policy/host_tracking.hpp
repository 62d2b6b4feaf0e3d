// Which host a card belongs to. docs/hosts.md has the rules, and what each guards against.
#pragma once

#include "policy/hosts.hpp"

namespace weft::policy {

// The changes to the cards that follow from what the fabric shows and the policy grants.
std::vector<Card> track_hosts(const fabric::Fabric& fabric, const Cards& cards,
                              const config::NodeNames& given_names, const config::Policy& policy);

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
