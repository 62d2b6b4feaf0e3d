// MCMemberRecord (IBA 15.2.5.17): who may make, join and leave a multicast group.
#include <algorithm>

#include "sa/handlers.hpp"
#include "sa/mgid.hpp"

namespace weft::sa {
namespace {

using wire::JoinState;
using wire::MemberRecord;
using wire::Status;
using MemberPart = MemberRecord::Part;

// The host gets the status, and the administrator the sentence.
Status status_for(const Error& error) {
    switch (error.code) {
        case ErrorCode::ambiguous: return Status::too_few_components;
        case ErrorCode::not_found: return Status::invalid_gid;
        case ErrorCode::limit_exceeded: return Status::no_resources;
        default: return Status::invalid_request;
    }
}

// The part that a join and a leave have in common.
Result<> check_joining_port(const Registry& registry, const Request& request, const MemberRecord& asked) {
    if (!request.given.has(MemberPart::mgid, MemberPart::port_gid, MemberPart::join_state))
        return fail(ErrorCode::ambiguous, "the request lacks its group, its port or its join state");
    if (request.has_unknown_code(asked))
        return fail(ErrorCode::refused, "it asks for an MTU or a rate that does not exist");
    if (!request.view.is_on_subnet(asked.port_gid))
        return fail(ErrorCode::not_found, "{} is not on this subnet", asked.port_gid);
    if (registry.aliases.find_port(request.view, asked.port_gid) != request.caller)
        return fail(ErrorCode::refused, "it asks in the name of {}, which is not its own", asked.port_gid);
    if (asked.join_state == JoinState{}) return fail(ErrorCode::refused, "the request has no join state");
    return {};
}

// Whether the group is what the request says that it must be.
Result<> check_expectations(const Request& request, const MemberRecord& group, std::string_view whose) {
    const auto asked = request.record<MemberRecord>();
    const RecordBytes wanted = bytes_of(asked);
    const RecordBytes offered = bytes_of(group);
    for (const MemberPart part :
         {MemberPart::pkey, MemberPart::q_key, MemberPart::traffic_class, MemberPart::service_level,
          MemberPart::flow_label, MemberPart::hop_limit, MemberPart::mtu, MemberPart::rate}) {
        const auto index = static_cast<std::size_t>(part);
        const bool has_selector = part == MemberPart::mtu || part == MemberPart::rate;
        const auto components =
            has_selector ? wire::ComponentMask::of(index - 1, index) : wire::ComponentMask::of(index);
        if (Matcher{asked, wire::ComponentMask{components.value() & request.given.value()}}.matches(offered))
            continue;

        const auto differs = [&](std::string_view name) {
            const wire::Component& component = wire::components_of<MemberRecord>()[index];
            return fail(ErrorCode::refused, "it asks for {} {:#x}, {} has {:#x}", name,
                        component.read(wanted), whose, component.read(offered));
        };
        switch (part) {
            case MemberPart::mtu:
                return fail(ErrorCode::refused, "it asks for MTU {}, {} has {}", to_string(asked.mtu), whose,
                            to_string(group.mtu));
            case MemberPart::rate:
                return fail(ErrorCode::refused, "it asks for {}, {} has {}", to_string(asked.rate), whose,
                            to_string(group.rate));
            case MemberPart::q_key: return differs("Q_Key");
            case MemberPart::pkey: return differs("P_Key");
            case MemberPart::traffic_class: return differs("traffic class");
            case MemberPart::service_level: return differs("service level");
            case MemberPart::flow_label: return differs("flow label");
            default: return differs("hop limit");
        }
    }
    return {};
}

Result<> check_partition(const Request& request, PKey key) {
    if (request.view.holds(request.caller, key)) return {};
    return fail(ErrorCode::refused, "it is not in partition {}", request.view.partition_label(key));
}

Result<> check_link(const Request& request, const MemberRecord& group) {
    const fabric::Port& port = request.view.fabric()[request.caller];
    if (port.mtu < group.mtu.code)
        return fail(ErrorCode::refused, "link has MTU {}, group needs {}", byte_count(port.mtu),
                    to_string(group.mtu));
    // A switch's port 0 may state no rate.
    if (port.rate.nominal() != BitRate{} && port.rate.nominal() < bit_rate(group.rate.code))
        return fail(ErrorCode::refused, "link is {}, group needs {}", to_string(port.rate.nominal()),
                    to_string(group.rate));
    return {};
}

Result<> check_name(const Request& request, const MemberRecord& asked) {
    const Gid name = asked.mgid;
    if (!name.is_multicast()) return fail(ErrorCode::refused, "that is not a multicast GID");
    const bool is_reserved = mgid::flags(name) > 1 || (mgid::signature(name) == mgid::assigned_signature &&
                                                       mgid::scope(name) == mgid::link_local_scope);
    if (is_reserved && !mgid::is_ip(name)) return fail(ErrorCode::refused, "that name is reserved");
    // Or one tenant could take the names that another's hosts need.
    if (mgid::names_partition(name) && mgid::partition(name).base() != asked.pkey.base())
        return fail(ErrorCode::refused, "that name belongs to partition {}",
                    request.view.partition_label(mgid::partition(name)));
    return {};
}

// Every host joins an IP group with the broadcast group's values, so with any others it would lock them out.
Result<MemberRecord> design_ip_group(const Registry& registry, const Request& request,
                                     const MemberRecord& asked) {
    const Group* broadcast = registry.groups.find(mgid::broadcast(asked.pkey, mgid::scope(asked.mgid)));
    if (broadcast == nullptr)
        return fail(ErrorCode::refused, "partition {} has no IPoIB",
                    request.view.partition_label(asked.pkey));
    WEFT_TRY(check_expectations(request, broadcast->record, "the broadcast group"));
    MemberRecord design = broadcast->record;
    design.mgid = asked.mgid;
    design.mlid = request.given.has(MemberPart::mlid) ? asked.mlid : Lid{};
    return design;
}

Gid unused_name(const Registry& registry, const Request& request, const MemberRecord& asked) {
    const std::uint8_t scope = request.given.has(MemberPart::scope) ? asked.scope : mgid::link_local_scope;
    const auto name = [&](std::uint64_t number) {
        return mgid::transient(mgid::assigned_signature, scope, asked.pkey, number);
    };
    // Each port counts from a place of its own, so the search is short.
    std::uint64_t number = std::uint64_t{request.view.fabric()[request.caller].lid.value()} << 32;
    // It goes on from its newest group, so that the name of one that has ended is not given again at once.
    const auto& groups = registry.groups.all();
    const auto end = groups.lower_bound(name(number + (std::uint64_t{1} << 32)));
    if (end != groups.lower_bound(name(number))) number = std::prev(end)->first.low;
    while (registry.groups.find(name(number)) != nullptr) ++number;
    return name(number);
}

Result<> check_may_create(const Request& request, const MemberRecord& asked) {
    using enum MemberRecord::Part;
    if (!asked.join_state.sustains_group()) return fail(ErrorCode::refused, "the group does not exist");
    if (request.given.has(q_key, pkey, service_level, flow_label, traffic_class))
        return check_partition(request, asked.pkey);
    if (!mgid::is_broadcast(asked.mgid))
        return fail(ErrorCode::ambiguous,
                    "the group does not exist, and the request says too little to make it");
    const PKey partition = mgid::partition(asked.mgid);
    return fail(ErrorCode::ambiguous, "partition {} has no IPoIB; give it \"ipoib: true\"",
                request.view.partition_label(partition));
}

Result<MemberRecord> design_group(const Registry& registry, const Request& request,
                                  const MemberRecord& asked) {
    WEFT_TRY(check_may_create(request, asked));
    if (asked.mgid != Gid{}) WEFT_TRY(check_name(request, asked));
    if (mgid::is_ip(asked.mgid) && !mgid::is_broadcast(asked.mgid))
        return design_ip_group(registry, request, asked);
    const fabric::Port& port = request.view.fabric()[request.caller];
    const auto settle = [&](auto field, MemberPart part, auto most) {
        const auto wish = request.wish(field, part);
        // If that is too much for the link, check_link says so.
        return wish.selector == wire::Selector::exactly ? wish.code : wish.choose(most);
    };
    const auto mtu = settle(asked.mtu, MemberPart::mtu, wire::mtu_within(byte_count(port.mtu)));
    const auto rate =
        settle(asked.rate, MemberPart::rate, wire::code_within(request.view.capped(port.rate.nominal())));
    const auto life = settle(asked.life, MemberPart::life, wire::PacketLife{usual_packet_life});
    if (!mtu)
        return fail(ErrorCode::refused, "link has MTU {}, and it asks for {}", byte_count(port.mtu),
                    to_string(asked.mtu));
    if (!rate)
        return fail(ErrorCode::refused, "link is {}, and it asks for {}", to_string(port.rate.nominal()),
                    to_string(asked.rate));
    if (!life) return fail(ErrorCode::refused, "it asks for a packet lifetime that the subnet does not have");

    const Gid name = asked.mgid == Gid{} ? unused_name(registry, request, asked) : asked.mgid;
    return MemberRecord{.mgid = name,
                        .q_key = asked.q_key,
                        .mlid = request.given.has(MemberPart::mlid) ? asked.mlid : Lid{},
                        .mtu = {*mtu},
                        .traffic_class = asked.traffic_class,
                        .pkey = asked.pkey,
                        .rate = {*rate},
                        .life = {*life},
                        .service_level = asked.service_level,
                        .flow_label = asked.flow_label,
                        .hop_limit = asked.hop_limit,
                        .scope = mgid::scope(name)};
}

// A request that leaves the name to the administrator must not make a second group when it is repeated.
const Group* find_group_to_join(const Groups& groups, const Request& request, Gid name) {
    if (name != Gid{}) return groups.find(name);
    // Only the newest counts, since a program that is run again may use the same transaction ids.
    const Group* newest = nullptr;
    for (const auto& [mgid, joined_as] : groups.memberships_of(request.caller_guid())) {
        const Group* group = groups.find(mgid);
        const bool is_own = mgid.low >> 32 == request.view.fabric()[request.caller].lid.value();
        if (is_own && group->made_by && (newest == nullptr || mgid.low > newest->record.mgid.low))
            newest = group;
    }
    return newest != nullptr && newest->made_by == request.header.transaction ? newest : nullptr;
}

JoinState state_in(const Group& group, Gid port_gid) {
    const auto member = group.members.find(port_gid.guid());
    return member != group.members.end() ? member->second.state : JoinState{};
}

Result<> check_quota(const Registry& registry, const Request& request, const MemberRecord& group,
                     JoinState before) {
    // Each peer may have a few addresses, and some may have left the fabric.
    constexpr std::size_t least_neighbours = 8'192;
    constexpr std::size_t addresses_of_a_peer = 4;
    const GroupQuota quota = GroupQuota::of(group, before.with(request.record<MemberRecord>().join_state));
    if (quota.kind == GroupQuota::Kind::none || quota == GroupQuota::of(group, before)) return {};
    const std::size_t count = registry.groups.count_of(request.caller_guid(), quota);
    if (quota.kind == GroupQuota::Kind::neighbours) {
        if (count < least_neighbours + (addresses_of_a_peer * request.view.fabric().end_ports().size()))
            return {};
        return fail(ErrorCode::limit_exceeded, "it is resolving {} IPv6 peers already", count);
    }
    if (count < registry.quotas.groups_per_port) return {};
    return fail(ErrorCode::limit_exceeded,
                "it is in {} groups of partition {} already, the limit of sa.groups_per_port", count,
                request.view.partition_label(quota.partition));
}

Result<const Group*> admit(Registry& registry, const Request& request, const MemberRecord& asked) {
    WEFT_TRY(check_joining_port(registry, request, asked));
    if (const Group* group = find_group_to_join(registry.groups, request, asked.mgid)) {
        WEFT_TRY(check_partition(request, group->record.pkey));
        WEFT_TRY(check_expectations(request, group->record, "the group"));
        WEFT_TRY(check_link(request, group->record));
        WEFT_TRY(check_quota(registry, request, group->record, state_in(*group, asked.port_gid)));
        return group;
    }
    const MemberRecord design = WEFT_TRY(design_group(registry, request, asked));
    WEFT_TRY(check_link(request, design));
    WEFT_TRY(check_quota(registry, request, design, JoinState{}));
    Group* group = registry.groups.create(design);
    if (group == nullptr)
        return fail(ErrorCode::limit_exceeded, "all {} multicast LIDs are in use",
                    registry.groups.mlids().capacity());
    if (asked.mgid == Gid{}) group->made_by = request.header.transaction;
    return group;
}

MemberRecord record_of(const Group& group, Gid port_gid, JoinState state) {
    MemberRecord record = group.record;
    record.port_gid = port_gid;
    record.join_state = state;
    return record;
}

// A trusted caller gets a record for each member. Any other gets one for the group, which names nobody
// and is matched as a full member's.
void offer_group(const Request& request, const Group& group, Table& table) {
    if (!request.view.holds(request.caller, group.record.pkey)) return;
    if (request.given.has(MemberPart::port_gid)) {
        const Gid gid = request.record<MemberRecord>().port_gid;
        const auto member = group.members.find(gid.guid());
        if (member == group.members.end() || !request.sees(member->second.port)) return;
        const MemberRecord record = record_of(group, gid, member->second.state);
        if (table.matches(record)) table.add(request.is_trusted ? record : group.record);
    } else if (request.is_trusted) {
        for (const auto& [joined_as, member] : group.members) {
            if (request.sees(member.port))
                table.offer(record_of(group, request.view.gid_of(joined_as), member.state));
        }
    } else if (table.matches(record_of(group, Gid{}, JoinState{std::uint8_t{JoinState::full}}))) {
        table.add(group.record);
    }
}

}  // namespace

Answer join_group(Registry& registry, const Request& request) {
    const auto asked = request.record<MemberRecord>();
    Result<const Group*> admitted = admit(registry, request, asked);
    const auto is_over_quota = [&] {
        return !admitted && admitted.error().code == ErrorCode::limit_exceeded;
    };
    if (is_over_quota() && registry.expire_unrenewed_joins(request.caller_guid()))
        admitted = admit(registry, request, asked);
    if (is_over_quota()) registry.refusals.note_quota(request.caller_guid(), admitted.error().message);
    if (!admitted) {
        const Status status = status_for(admitted.error());
        // IPoIB does this whenever it has a packet for a group that nobody listens to.
        const bool is_routine =
            !asked.join_state.sustains_group() && registry.groups.find(asked.mgid) == nullptr;
        if (is_routine) return {status};
        return registry.refusals.refuse(request, Refusal::Kind::join, asked.mgid, status,
                                        admitted.error().message);
    }
    const Group& group = **admitted;
    const JoinState before = state_in(group, asked.port_gid);
    const MemberRecord granted = record_of(group, asked.port_gid, before.with(asked.join_state));
    registry.groups.set_member(granted.mgid, asked.port_gid.guid(),
                               {request.caller_guid(), granted.join_state, registry.now()});
    registry.refusals.withdraw(request.caller_guid(), Refusal::Kind::join, asked.mgid);
    return Answer::of(granted);
}

Answer leave_group(Registry& registry, const Request& request) {
    const auto asked = request.record<MemberRecord>();
    if (const Result<> verdict = check_joining_port(registry, request, asked); !verdict)
        return {status_for(verdict.error())};
    const Group* group = registry.groups.find(asked.mgid);
    if (group == nullptr || !state_in(*group, asked.port_gid).includes(asked.join_state))
        return {Status::invalid_request};

    const MemberRecord left =
        record_of(*group, asked.port_gid, state_in(*group, asked.port_gid).without(asked.join_state));
    registry.groups.set_member(
        asked.mgid, asked.port_gid.guid(),
        {request.caller_guid(), left.join_state, group->members.at(asked.port_gid.guid()).last_joined});
    return Answer::of(left);
}

Answer find_members(Registry& registry, const Request& request) {
    const auto asked = request.record<MemberRecord>();
    if (request.has_unknown_code(asked)) return {Status::invalid_request};
    const auto only = request.given.has(MemberPart::mgid) ? std::optional{asked.mgid} : std::nullopt;
    return search_entries(request, asked, registry.groups.all(), offer_group, only);
}

}  // namespace weft::sa
