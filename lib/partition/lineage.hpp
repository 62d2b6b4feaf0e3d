// The changes that have led to a policy, as far as managers need them to tell whose policy is the newer.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace weft::partition {

struct Stamp {
    std::uint32_t changes = 0;  // that administrators have made, on whichever manager
    std::uint64_t id = 0;       // of the last one

    // An id ends in a part of its policy's digest. That tells when a policy is no longer as the change left
    // it, because memberships have been withheld.
    static constexpr std::uint64_t digest_bits = 0xff'ffff;
    static std::uint64_t id_of(std::uint64_t unique, std::uint64_t digest) {
        return (unique & ~digest_bits) | (digest & digest_bits);
    }
    static constexpr std::uint64_t only_withheld = 1;  // the id that says so before there is any change
    bool is_of(std::uint64_t digest) const {
        return changes == 0 ? id != only_withheld : id == id_of(id, digest);
    }

    bool operator==(const Stamp&) const = default;
};

struct Lineage {
    static constexpr std::size_t most_ids = 64;

    std::uint32_t changes = 0;
    std::vector<std::uint64_t> ids;  // of the latest changes, oldest first

    Stamp stamp() const { return {changes, ids.empty() ? 0 : ids.back()}; }

    // Whether this policy is that one, or was made from it.
    bool includes(Stamp other) const { return other.changes == 0 || std::ranges::count(ids, other.id) > 0; }

    void add(std::uint64_t id) {
        ++changes;
        ids.push_back(id);
        if (ids.size() > most_ids) ids.erase(ids.begin());
    }

    bool operator==(const Lineage&) const = default;
};

}  // namespace weft::partition
