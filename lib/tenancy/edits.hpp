// How changes made through the API combine with the files: they are applied on top, and each is forgotten
// once the files say the same.
#pragma once

#include <span>

#include "base/result.hpp"
#include "tenancy/revision.hpp"

namespace weft::tenancy {

using partition::HostDirectory;

// With the default partition written out.
config::Policy combine(const config::Policy& base, const Edits& edits, const HostDirectory& hosts);

// A port is the same port whether it is given by GUID or by its host's name.
void change_members(Revision& revision, const config::Partition& partition,
                    std::span<const config::Member> added, std::span<const config::Selector> removed,
                    const HostDirectory& hosts);
void delete_partition(Revision& revision, const config::Partition& partition);

// The partitions of the base that were deleted.
std::vector<config::Partition> hidden_partitions(const Revision& revision);

// The edits that still mean something on a new base. A removal follows a partition that keeps its name or its
// key; an addition only one that keeps both, since the other may be a new tenant's.
Edits carry_over(const Revision& old, const config::Policy& base, const HostDirectory& hosts);

}  // namespace weft::tenancy
