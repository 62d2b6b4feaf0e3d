#include "sa/policy_groups.hpp"

#include "sa/mgid.hpp"

namespace weft::sa {
namespace {

using wire::MemberRecord;

constexpr std::uint32_t usual_ip_q_key = 0x0b1b;

void add_wanted(std::map<Gid, MemberRecord>& wanted, const config::Partition& partition,
                const config::MulticastGroup& group) {
    const config::GroupSettings& settings = group.settings;
    const bool is_ip = mgid::is_ip(group.mgid);
    const Gid named = is_ip && !mgid::partition(group.mgid).is_valid()
                          ? mgid::with_partition(group.mgid, partition.pkey)
                          : group.mgid;
    for (const std::uint8_t scope :
         settings.scopes.empty() ? std::set{mgid::link_local_scope} : settings.scopes) {
        const MemberRecord record{.mgid = mgid::with_scope(named, scope),
                                  .q_key = settings.q_key.value_or(is_ip ? usual_ip_q_key : 0),
                                  .mtu = {wire::mtu_within(settings.mtu_bytes)},
                                  .traffic_class = settings.traffic_class,
                                  .pkey = partition.pkey.as_full(),
                                  .rate = {wire::code_within(settings.rate)},
                                  .life = {wire::PacketLife{usual_packet_life}},
                                  .service_level = group.service_level.value_or(partition.service_level),
                                  .flow_label = settings.flow_label,
                                  .scope = scope};
        wanted.emplace(record.mgid, record);
    }
}

bool is_outdated(const Groups& groups, const std::map<Gid, MemberRecord>& wanted, Gid mgid) {
    const Group* group = groups.find(mgid);
    const auto found = wanted.find(mgid);
    if (group == nullptr || found == wanted.end()) return false;
    MemberRecord record = found->second;
    record.mlid = group->record.mlid;
    return record != group->record;
}

}  // namespace

std::map<Gid, MemberRecord> groups_wanted_by(const config::Policy& policy) {
    std::map<Gid, MemberRecord> wanted;
    for (const config::Partition& partition : policy.partitions) {
        if (partition.ipoib)
            add_wanted(wanted, partition, {mgid::broadcast(partition.pkey), *partition.ipoib});
        for (const config::MulticastGroup& group : partition.multicast) add_wanted(wanted, partition, group);
    }
    return wanted;
}

PolicyOutcome follow_policy(Groups& groups, const config::Policy& policy) {
    const std::map<Gid, MemberRecord> wanted = groups_wanted_by(policy);
    PolicyOutcome outcome;
    std::vector<Gid> outdated;
    std::vector<Gid> released;
    for (const auto& [mgid, group] : groups.all()) {
        const bool follows_broadcast = mgid::is_ip(mgid) && !wanted.contains(mgid);
        if (is_outdated(groups, wanted,
                        follows_broadcast ? mgid::broadcast(group.record.pkey, mgid::scope(mgid)) : mgid)) {
            outdated.push_back(mgid);
            for (const auto& [joined_as, member] : group.members) outcome.must_rejoin.insert(member.port);
        } else if (group.is_from_policy && !wanted.contains(mgid)) {
            released.push_back(mgid);
        }
    }
    for (const Gid mgid : outdated) groups.remove(mgid);
    for (const Gid mgid : released) groups.mark_from_policy(mgid, false);
    for (const auto& [mgid, record] : wanted) {
        if (groups.find(mgid) != nullptr || groups.create(record) != nullptr) {
            groups.mark_from_policy(mgid, true);
        } else {
            outcome.without_mlid.push_back(mgid);
        }
    }
    return outcome;
}

}  // namespace weft::sa
