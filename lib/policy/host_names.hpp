// What host names in a policy stand for. A node's description is its owner's to change, so a name counts only
// for the ports that first carried it, and a port counts only under the first name that it carried.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "base/problem.hpp"
#include "config/node_names.hpp"
#include "fabric/fabric.hpp"
#include "partition/grants.hpp"

namespace weft::policy {

// A pin that is not trusted is a claim: it grants nothing, and keeps the name from others.
struct Pin {
    Guid port;
    std::string name;  // empty if the port has not shown one
    bool trusted = false;

    bool operator==(const Pin&) const = default;
};

using Pins = std::map<Guid, Pin>;

void update(Pins& pins, std::span<const Pin> news);

// Pins for the ports that are new, or that have only now shown a name of their own.
std::vector<Pin> pin_newcomers(const fabric::Fabric& fabric, const Pins& pins, const config::Policy& policy);

// The administrator's word: the first name is these ports', or with none given, each name is theirs that
// carry it now.
Result<std::vector<Pin>> pin_anew(std::span<const std::string> names, std::span<const Guid> ports,
                                  const fabric::Fabric& fabric, const Pins& pins);

partition::HostDirectory namesakes_of(const Pins& pins);

// A name in the node-name map stands for the mapped nodes' ports, whatever is pinned.
partition::HostDirectory directory_of(const fabric::Fabric& fabric, const Pins& pins,
                                      const config::NodeNames& given_names);

// Of the names that the policy uses.
std::vector<Problem> name_problems(const fabric::Fabric& fabric, const partition::Intent& intent);

}  // namespace weft::policy
