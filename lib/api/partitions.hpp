// Partitions, one at a time. Members are spelt as in the policy file.
#pragma once

#include "api/change_report.hpp"

namespace weft::api {

struct Member {
    WEFT_FIELDS((std::string, member),
                (Word, membership),
                (Omittable<std::vector<Guid>>, guids, "What a host name stands for"))
};

struct Ipoib {
    WEFT_FIELDS((Count, mtu_bytes),
                (Count, rate_bits_per_second))
};

struct Partition {
    WEFT_FIELDS((std::string, name),
                (PKey, pkey),
                (Word, source, "`files`, `api`, `adopted`, `observed`, or `implied` if nobody wrote it"),
                (std::vector<Member>, added, "On top of the files"),
                (Strings, removed, "Likewise"),
                (bool, exclusive),
                (bool, index0, "For all members"),
                (Strings, index0_members, "For these alone"),
                (std::optional<Ipoib>, ipoib),
                (Count, service_level),
                (std::optional<Count>, bandwidth_percent),
                (ByName<std::string>, labels))
};

struct ListedPartition {
    WEFT_FIELDS((Flat<Partition>, partition),
                (Count, full_members, "Ports that hold the key now or, on a standby, are granted it"),
                (Count, limited_members))
};

struct DeletedPartition {
    WEFT_FIELDS((std::string, name),
                (PKey, pkey))
};

struct PartitionList {
    WEFT_FIELDS((Count, revision, "Of the policy in force"),
                (Word, origin, "`files`; `api` without any; `adopted`; `observed`, also on hold; `none`"),
                (bool, files_overruled, "An undo went back past the files"),
                (std::vector<ListedPartition>, partitions, "By key"),
                (std::vector<DeletedPartition>, deleted, "Those of the files that the API has deleted"))

    std::optional<Count> etag() const { return revision; }
};

struct ListPartitions {
    static constexpr Endpoint endpoint{"GET", "/v1/partitions", Audience::tenants,
                                       "List the partitions, and where each came from"};
    using Reply = PartitionList;
    WEFT_FIELDS()
};

struct KeyHolder {
    WEFT_FIELDS((Flat<Port>, port),
                (Word, membership),
                (Count, index))
};

struct PartitionDetail {
    WEFT_FIELDS((Flat<Partition>, partition),
                (std::vector<Member>, members),
                (Strings, except, "Ports that are never members"),
                (std::vector<KeyHolder>, ports, "Those that hold the key now; one with both comes twice"),
                (Count, revision))

    std::optional<Count> etag() const { return revision; }
};

struct GetPartition {
    static constexpr Endpoint endpoint{"GET", "/v1/partitions/{name}", Audience::tenants,
                                       "Show a partition's members, and the ports that hold its key"};
    using Reply = PartitionDetail;
    WEFT_FIELDS((std::string, name, "A partition's name, or its key"))
};

struct WholePartition {
    using Reply = ChangeReport;
    WEFT_FIELDS((std::string, name, "The partition's name"),
                (std::optional<std::string>, pkey, "Its key; by default the lowest that is unused"),
                (Strings, full, "Its full members"),
                (Strings, limited, "Its limited members"),
                (Strings, both, "Members that hold both keys"),
                (Strings, except, "Ports that are never members"),
                (bool, exclusive, "Its hosts are in no other exclusive partition"),
                (bool, index0, "Put the key at index 0 of its members' tables"),
                (Strings, index0_members, "The same, for these members alone"),
                (std::optional<bool>, ipoib, "Give it an IPoIB broadcast group; the next two imply that"),
                (std::optional<Count>, mtu, "That group's MTU, such as 4096"),
                (std::optional<std::string>, rate, "That group's rate, such as 100Gb/s"),
                (std::optional<Count>, service_level, "0 to 15"),
                (std::optional<std::string>, bandwidth, "Its share of a busy link, such as 40%"),
                (Flat<DryRun>, mode))
};

struct CreatePartition : WholePartition {
    static constexpr Endpoint endpoint{"POST", "/v1/partitions", Audience::key_admins, "Create a partition"};
};

struct PutPartition : WholePartition {
    static constexpr Endpoint endpoint{"PUT", "/v1/partitions/{name}", Audience::key_admins,
                                       "Set a partition's whole state, and create it if there is none"};
};

struct DeletePartition {
    static constexpr Endpoint endpoint{"DELETE", "/v1/partitions/{name}", Audience::key_admins,
                                       "Delete a partition, and take its key from every port"};
    using Reply = ChangeReport;
    WEFT_FIELDS((std::string, name, "A partition's name, or its key"),
                (Flat<DryRun>, mode))
};

inline std::vector<std::string_view> memberships() {
    return {"full", "limited", "both"};
}

struct Addition {
    using Reply = ChangeReport;
    WEFT_FIELDS((std::string, name, "A partition's name, or its key"),
                (RequiredList, members, "Port GUIDs, host names, host lists or keywords"),
                (std::optional<OneOf<memberships>>, membership, "Full by default, unless any is limited"),
                (std::optional<bool>, index0, "For these members; without it, each keeps its claim"),
                (Flat<DryRun>, mode))
};

struct AddMembers : Addition {
    static constexpr Endpoint endpoint{"POST", "/v1/partitions/{name}/add", Audience::key_admins,
                                       "Add members to a partition, or change their membership"};
};

struct MoveMembers {
    static constexpr Endpoint endpoint{
        "POST", "/v1/partitions/{name}/move", Audience::key_admins,
        "Add members, and take them out of every other exclusive partition, as one change"};
    using Reply = ChangeReport;
    WEFT_FIELDS((Flat<Addition>, into),
                (std::optional<std::string>, from, "Take them out of this partition, and out of others only if they must leave them"))
};

struct RemoveMembers {
    static constexpr Endpoint endpoint{"POST", "/v1/partitions/{name}/remove", Audience::key_admins,
                                       "Remove members from a partition"};
    using Reply = ChangeReport;
    WEFT_FIELDS((std::string, name, "A partition's name, or its key"),
                (RequiredList, members, "Port GUIDs, host names, host lists or keywords"),
                (Flat<DryRun>, mode))
};

}  // namespace weft::api
