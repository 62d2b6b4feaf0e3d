// How changes made through the API combine with the files: they are applied on top, and each is forgotten
// once the files say the same.
#pragma once

#include <span>

#include "policy/diff.hpp"
#include "policy/port_set.hpp"
#include "policy/revision.hpp"

namespace weft::policy {

using partition::HostDirectory;

// With the default partition written out.
config::Policy combine(const config::Policy& base, const Edits& edits, const HostDirectory& hosts);
// The same with the hosts of `earlier`, whose amended partitions are used again where nothing has changed.
config::Policy recombine(const Revision& revision, const PolicyInForce& earlier);

// A port is the same port whether it is given by GUID or by its host's name. Of those added, only the ones
// `at_index0` claim it.
void change_members(Revision& revision, const config::Partition& partition,
                    std::span<const config::Member> added, std::span<const config::Selector> removed,
                    const HostDirectory& hosts, std::span<const config::Selector> at_index0 = {});
// Those members, or those of their ports, for which the partition claims index 0 one by one.
std::vector<config::Selector> claimants_among(std::span<const config::Member> members,
                                              const config::Partition& partition, const HostDirectory& hosts);
// Where a keyword would leave a port with more than is asked, the port is removed.
void set_levels(Revision& revision, const config::Partition& partition, std::span<const MemberChange> changes,
                const HostDirectory& hosts);
void delete_partition(Revision& revision, const config::Partition& partition);

// The partitions of the base that were deleted.
std::vector<config::Partition> hidden_partitions(const Revision& revision);

// Its tenants came from a control plane, and nobody has closed the default partition since.
bool was_left_open(const PolicyInForce& policy);
constexpr std::string_view words_on_being_left_open =
    "every host is still a full member of the default partition, and reaches every other through it; "
    "`weftctl partition add default all --limited` ends that";

// They share a name or a key.
bool shares_name_or_key(const config::Partition& one, const config::Partition& other);
bool has_name_or_key_of(const config::Policy& policy, const config::Partition& partition);

bool says_nothing(const config::Partition& amendment);
void forget_what_is_said(config::Partition& amendment, const config::Partition& written,
                         const HostDirectory& hosts);
void forget_ports(config::Partition& edit, const PortSet& ports, bool keeps_exceptions);

}  // namespace weft::policy
