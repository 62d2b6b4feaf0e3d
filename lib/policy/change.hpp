// The changes that can be asked of the policy, and what comes of one.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "base/clock.hpp"
#include "base/result.hpp"
#include "config/policy.hpp"
#include "policy/key_ranges.hpp"

namespace weft::policy {

// A partition is given by its name, or by its key.
struct CreatePartition {
    config::Partition partition;  // with a zero key, the lowest that no port holds or has held is chosen
};
struct DeletePartition {
    std::string partition;
};
// Sets a partition's whole state, and creates it if there is none.
struct PutPartition {
    config::Partition partition;  // with a zero key, it keeps its own
    bool must_exist = false;
    bool must_be_new = false;
};
struct AddMembers {
    std::string partition;
    std::vector<config::Selector> members;
    // Each gets exactly this one, whatever it had. Without it they are full members, which a partition that
    // has limited ones refuses.
    std::optional<config::Membership> membership;
    std::optional<bool> index0;  // without it, each keeps its claim
};
// The same, and out of every other exclusive partition.
struct MoveMembers {
    AddMembers into;
    // With it, they leave this partition, and other exclusive ones only for one that is exclusive too.
    std::optional<std::string> from;
};
struct RemoveMembers {
    std::string partition;
    std::vector<config::Selector> members;
};
// One step of a control plane that goes by keys alone, and may repeat any step. It leaves an open fabric
// open, since its caller hears of no note.
struct EditKey {
    enum class IfMissing : std::uint8_t { create, succeed, refuse };

    config::Partition blank;  // its key, and what it is created as
    IfMissing if_missing = IfMissing::refuse;
    std::string what;  // for the audit trail
    std::vector<config::Member> added;
    // For those added; without it, each keeps its claim. A claim here ends those in its other partitions.
    std::optional<bool> index0;
    std::vector<config::Selector> removed;
    bool removes_others = false;
    std::function<void(config::Partition&)> adjust = [](config::Partition& /*settings*/) {};
    // Whether a control plane made it. One that it made goes with its last member.
    std::function<bool(const config::Partition&)> is_its_own = [](const auto&) { return false; };
};
// Makes these ports a host's, or with none given those that show its name.
struct PinName {
    std::string name;
    std::vector<Guid> ports;
    bool is_confirmed = false;  // or it is refused if it takes a running port from a tenant
    bool drops_others = false;  // of the host's ports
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

using Change =
    std::variant<CreatePartition, PutPartition, DeletePartition, AddMembers, MoveMembers, RemoveMembers,
                 EditKey, PinName, ReadFiles, Undo, DropEdits, AcceptFiles, AcceptPorts, AcceptLosses>;

struct Requester {
    std::string name;
    std::optional<std::set<std::uint64_t>> if_revision;  // the change is refused on any other
    std::optional<KeyRanges> keys;                       // and if it touches any other

    Result<> check(std::uint64_t revision) const;
};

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
    std::vector<KeyChange> moved;   // to another index, which breaks the queue pairs that use them
    std::string host;               // empty if it has no name
    std::size_t ports_of_host = 0;  // that are on the fabric; 0 if it has no name
    bool replaces_index0 = false;   // its queue pairs at that index go over to another tenant
};

// A running card that shows the name of a host in the change, and does not get the change.
struct LeftOut {
    std::string host;
    Guid guid;
    std::string name;
    std::string reason;
    std::string remedy;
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
    std::vector<LeftOut> left_out;
    std::optional<PKey> partition;  // that the change is about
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
    std::vector<PKey> partitions;  // those that it changed
};

}  // namespace weft::policy
