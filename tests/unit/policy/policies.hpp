// Policies from text, and back to a line that a test can compare.
#pragma once

#include <fmt/ranges.h>

#include "config/partition_lookup.hpp"
#include "config/policy_file.hpp"
#include "policy/edits.hpp"
#include "support/matchers.hpp"

namespace weft::policy {

inline const HostDirectory hosts{{"n1", {Guid{1}}}, {"n2", {Guid{2}}}, {"n3", {Guid{3}, Guid{4}}}};

inline config::Policy policy_of(std::string_view partitions) {
    return config::parse_policy(fmt::format("partitions: [{}]", partitions), "the test").value();
}

inline Revision from_files(std::string_view partitions) {
    return {.number = 1, .origin = Origin::files, .base = policy_of(partitions)};
}

inline config::Policy in_force(const Revision& revision) {
    return combine(revision.base, revision.edits, hosts);
}

inline config::Partition partition_in(const Revision& revision, std::string_view name) {
    return *config::partition_called(in_force(revision), name).value();
}

inline void add(Revision& revision, const std::string& host, std::string_view partition) {
    const config::Member member{config::HostName{host}, config::Membership::full};
    change_members(revision, partition_in(revision, partition), {&member, 1}, {}, hosts);
}

inline void take_out(Revision& revision, const std::string& host, std::string_view partition) {
    const config::Selector member = config::HostName{host};
    change_members(revision, partition_in(revision, partition), {}, {&member, 1}, hosts);
}

// "a: n1 n2; b:", without the default partition.
inline std::string members_in(const Revision& revision) {
    std::vector<std::string> lines;
    for (const config::Partition& partition : in_force(revision).partitions) {
        if (partition.pkey == default_partition) continue;
        std::string& line = lines.emplace_back(partition.name + ":");
        for (const auto& [name, ports] : hosts) {
            if (Levels{partition, hosts}.of(ports.front())) line += " " + name;
        }
    }
    return fmt::format("{}", fmt::join(lines, "; "));
}

}  // namespace weft::policy
