// The changes that can be asked of the policy, and what comes of one.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/clock.hpp"
#include "config/policy.hpp"

namespace weft::policy {

// A partition is given by its name, or by its key.
struct CreatePartition {
    config::Partition partition;  // with a zero key, the lowest that no port holds or has held is chosen
};
struct DeletePartition {
    std::string partition;
};
struct AddMembers {
    std::string partition;
    std::vector<config::Member> members;  // each gets exactly this membership, whatever it had
};
struct RemoveMembers {
    std::string partition;
    std::vector<config::Selector> members;
};
// Pins a host name to these ports, or with none given to those that carry the name now.
struct PinName {
    std::string name;
    std::vector<Guid> ports;
};
// Reads the files again. With a policy given, which is for previews, as if they held that one.
struct ReadFiles {
    std::optional<config::Policy> instead;
    bool force = false;  // they win every conflict
};
struct Undo {};
// Drops every change that was made through the API, so that the files alone count.
struct DropEdits {
    bool is_confirmed = false;  // or it is refused if it deletes a partition or widens one
};
// These two end a hold.
struct AcceptFiles {};
struct AcceptPorts {
    bool is_confirmed = false;  // or it is refused if it drops members that no port shows
};
// Takes note of the changes that were lost when two logs met.
struct AcceptLosses {};

using Change = std::variant<CreatePartition, DeletePartition, AddMembers, RemoveMembers, PinName, ReadFiles,
                            Undo, DropEdits, AcceptFiles, AcceptPorts, AcceptLosses>;

// For the audit trail: "add gpu003 (full) to tenant-a".
std::string describe(const Change& change);

struct KeyChange {
    PKey key;  // with its membership bit
    std::string partition;
};

struct PortChange {
    Guid guid;
    std::string name;
    std::vector<KeyChange> gained;
    std::vector<KeyChange> lost;
    std::vector<KeyChange> moved;  // to another index, which breaks the queue pairs that use them
};

struct Outcome {
    std::uint64_t revision = 0;        // of the policy in force afterwards
    std::string summary;               // the change in words
    bool written = false;              // the hardware has confirmed it; false for a preview, and on a standby
    std::vector<std::string> changes;  // to the policy, in words
    std::vector<PortChange> ports;
    bool changes_lanes = false;  // service levels or bandwidths, which every port is given
    std::vector<std::string>
        pending;  // members that are down or unknown, and get the change when they appear
    std::vector<std::string> notes;
    std::vector<std::string> unreplicated;  // live managers that do not have it
};

struct AuditEntry {
    WallTime time;
    std::string who;
    std::string what;
    std::uint64_t revision = 0;  // 0 if it was refused
    std::string refusal;
    std::vector<std::string> changes;
};

}  // namespace weft::policy
