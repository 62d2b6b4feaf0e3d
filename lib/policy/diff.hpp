// The difference between two policies, whether or not their hosts are on the fabric.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "partition/grants.hpp"

namespace weft::policy {

// Enough to tell from the audit trail who was let in, short of a whole cluster.
constexpr std::size_t most_members_named = 256;

using Level = std::optional<config::Membership>;  // nothing, which is the least: no member

// What one partition makes of each port. A GUID is taken for a host's.
class Levels {
public:
    Levels(const config::Partition& partition, const partition::HostDirectory& hosts);
    Level of(const config::Selector& port) const;  // a GUID, a keyword, or a name that stands for no port

private:
    std::map<config::Selector, Level> levels_;
    Level of_any_host_;
};

struct MemberChange {
    config::Selector ports;
    Level before;
    Level after;
};

struct PartitionDiff {
    PKey pkey;
    std::string name_before;  // empty if it is created
    std::string name_after;   // empty if it is deleted
    bool settings_differ = false;
    std::vector<MemberChange> members;  // none if it is deleted
    bool qos_differs = false;           // it is the whole fabric's, and goes with the default partition

    bool is_creation() const { return name_before.empty(); }
    bool is_deletion() const { return name_after.empty(); }
    bool is_empty() const {
        return name_before == name_after && !settings_differ && members.empty() && !qos_differs;
    }
};

using Diff = std::vector<PartitionDiff>;

// Partitions are matched by their keys.
Diff diff(const config::Policy& before, const config::Policy& after, const partition::HostDirectory& hosts);

// "create green (0x0030)", "add gpu003 (full) to green".
std::vector<std::string> describe(const PartitionDiff& change);
std::vector<std::string> describe(const Diff& changes);

// The GUIDs of a name that stands for some, or else the selector itself.
std::vector<config::Selector> ports_of(const config::Selector& selector,
                                       const partition::HostDirectory& hosts);

}  // namespace weft::policy
