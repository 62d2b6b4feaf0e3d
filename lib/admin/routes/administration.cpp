// What hosts have asked of the subnet administrator: multicast groups, services, and how much each asks.
#include <algorithm>

#include "admin/describe.hpp"
#include "admin/refusals.hpp"
#include "admin/routes/families.hpp"
#include "base/text.hpp"
#include "fabric/names.hpp"
#include "sa/administrator.hpp"
#include "sa/mgid.hpp"

namespace weft::admin {
namespace {

Result<const sa::Administrator*> serving_administrator(const Control& control) {
    const sa::Administrator* administrator = control.administrator();
    if (administrator != nullptr && administrator->registry().view().snapshot) return administrator;
    return fail(ErrorCode::unavailable, "only the master answers hosts; this manager is {}",
                to_string(control.role()));
}

Result<std::optional<Guid>> port_asked_for(const std::optional<std::string>& name,
                                           const fabric::Fabric& fabric) {
    if (!name) return std::nullopt;
    return fabric[fabric.end_port_of(WEFT_TRY(resolve_port(fabric, *name)))].guid;
}

std::vector<sa::Refusal> latest_refusals(const api::Latest& latest, const sa::Registry& registry,
                                         auto is_wanted) {
    std::vector<sa::Refusal> refusals = registry.refusals.all();
    std::erase_if(refusals, std::not_fn(is_wanted));
    refusals.resize(std::min(refusals.size(), latest.most()));
    return refusals;
}

// A copy that can be described off the loop. It has the members only if they are to be listed.
struct GroupCopy {
    wire::MemberRecord record;
    bool is_from_policy = false;
    std::size_t member_count = 0;
    std::optional<std::map<Guid, sa::Group::Member>> members;
};

std::string_view purpose_of(Gid name) {
    if (sa::mgid::is_broadcast(name)) return "broadcast";
    if (sa::mgid::is_solicited_node(name)) return "solicited_node";
    if (!sa::mgid::is_ip(name)) return "other";
    return sa::mgid::signature(name) == sa::mgid::ipv4_signature ? "ipv4" : "ipv6";
}

api::Words describe_join_state(wire::JoinState state) {
    constexpr auto names =
        std::to_array<std::string_view>({"full", "non_member", "send_only", "send_only_full"});
    api::Words list;
    for (std::size_t bit = 0; bit < names.size(); ++bit) {
        if (state.includes(wire::JoinState{1U << bit})) list.emplace_back(names[bit]);
    }
    return list;
}

api::MulticastGroup describe_multicast_group(const sa::View& view, const GroupCopy& group) {
    const wire::MemberRecord& record = group.record;
    api::MulticastGroup described{.mgid = to_string(record.mgid),
                                  .purpose = purpose_of(record.mgid),
                                  .mlid = record.mlid,
                                  .partition = view.partition_label(record.pkey),
                                  .pkey = record.pkey.base(),
                                  .mtu_bytes = byte_count(record.mtu.code),
                                  .rate_bits_per_second = bit_rate(record.rate.code).bits_per_second,
                                  .service_level = record.service_level,
                                  .from_policy = group.is_from_policy,
                                  .member_count = group.member_count};
    if (!group.members) return described;
    described.members = list_of(*group.members, [&](const auto& entry) {
        const auto& [joined_as, member] = entry;
        return api::MulticastMember{describe_port(view.fabric(), member.port),
                                    to_string(view.gid_of(joined_as)), describe_join_state(member.state)};
    });
    return described;
}

std::vector<GroupCopy> copy_groups(const sa::Groups& groups, std::optional<Gid> name,
                                   std::optional<Guid> port) {
    std::set<Gid> joined;
    for (const auto& [mgid, joined_as] : groups.memberships_of(port.value_or(Guid{}))) joined.insert(mgid);
    std::vector<GroupCopy> copies;
    for (const auto& [mgid, group] : groups.all()) {
        if (mgid != name.value_or(mgid) || (port && !joined.contains(mgid))) continue;
        copies.push_back({group.record, group.is_from_policy, group.members.size()});
        if (name) copies.back().members = group.members;
    }
    std::ranges::stable_sort(copies, {}, [](const GroupCopy& copy) {
        return std::pair{copy.record.pkey.base(), copy.record.mlid};
    });
    return copies;
}

Result<OffLoop<api::MulticastList>> list_multicast_groups(const Call& /*call*/, Control& control,
                                                          const api::ListMulticast& request) {
    const sa::Registry& registry = WEFT_TRY(serving_administrator(control))->registry();
    const std::optional<Guid> port = WEFT_TRY(port_asked_for(request.port, registry.view().fabric()));
    std::optional<Gid> name;
    if (request.mgid) name = WEFT_TRY(parse_gid(*request.mgid));
    auto refusals = latest_refusals(request.latest, registry, [&](const sa::Refusal& refusal) {
        return refusal.kind == sa::Refusal::Kind::join && refusal.port == port.value_or(refusal.port) &&
               refusal.subject == name.value_or(refusal.subject);
    });
    if (name && registry.groups.find(*name) == nullptr && refusals.empty())
        return fail(ErrorCode::not_found, "there is no multicast group {}", *name);

    const sa::Mlids& mlids = registry.groups.mlids();
    return [view = registry.view(), groups = copy_groups(registry.groups, name, port),
            refusals = std::move(refusals), in_use = mlids.in_use(), capacity = mlids.capacity()] {
        const auto describe = [&](const GroupCopy& group) { return describe_multicast_group(view, group); };
        return api::MulticastList{list_of(groups, describe), in_use, capacity,
                                  describe_refusals(view.fabric(), refusals)};
    };
}

api::Service describe_service(const sa::View& view, const sa::Service& service) {
    const std::string_view name{service.record.name.data(), service.record.name.size()};
    return {.name = printable(name.substr(0, name.find('\0'))),
            .service_id = fmt::format("{:#018x}", service.record.service_id),
            .port = describe_port(view.fabric(), service.owner),
            .gid = to_string(service.record.gid),
            .partition = view.partition_label(service.record.pkey),
            .pkey = service.record.pkey.base(),
            .has_key = service.record.key != wire::ServiceRecord::Key{},
            .lease_ends = service.lease_ends};
}

Result<OffLoop<api::ServiceList>> list_services(const Call& /*call*/, Control& control,
                                                const api::ListServices& /*request*/) {
    const sa::Registry& registry = WEFT_TRY(serving_administrator(control))->registry();
    return [view = registry.view(), services = registry.services.all()] {
        return api::ServiceList{
            list_of(services, [&](const auto& entry) { return describe_service(view, entry.second); })};
    };
}

api::SaClient describe_port_load(const sa::Registry& registry, const sa::PortLoad& load) {
    return {.port = describe_port(registry.view().fabric(), load.port),
            .requests = load.requests,
            .delayed = load.delayed,
            .dropped = load.dropped,
            .groups = registry.groups.memberships_of(load.port).size(),
            .services = registry.services.count_of(load.port),
            .subscriptions = registry.subscriptions.of(load.port).size(),
            .aliases = registry.aliases.guids_of(load.port).size() - 1};
}

Result<api::SaLoad> get_sa_load(const Call& /*call*/, Control& control, const api::GetSaLoad& request) {
    const sa::Administrator& administrator = *WEFT_TRY(serving_administrator(control));
    const sa::Registry& registry = administrator.registry();
    const std::optional<Guid> port = WEFT_TRY(port_asked_for(request.port, registry.view().fabric()));
    std::vector<sa::PortLoad> loads = administrator.loads();
    std::erase_if(loads, [&](const sa::PortLoad& load) { return load.port != port.value_or(load.port); });
    loads.resize(std::min(loads.size(), request.latest.most()));
    const auto refusals = latest_refusals(request.latest, registry, [&](const sa::Refusal& refusal) {
        return refusal.port == port.value_or(refusal.port);
    });
    return api::SaLoad{
        .requests = administrator.statistics().requests,
        .unanswered = administrator.statistics().unanswered,
        .groups = registry.groups.all().size(),
        .services = registry.services.all().size(),
        .subscribers = registry.subscriptions.all().size(),
        .reports_acknowledged = registry.reporter.acknowledged(),
        .reports_lost = registry.reporter.lost(),
        .ports = list_of(loads, [&](const sa::PortLoad& load) { return describe_port_load(registry, load); }),
        .refusals = describe_refusals(registry.view().fabric(), refusals)};
}

}  // namespace

Routes administration_routes() {
    return {route<api::ListMulticast>(list_multicast_groups), route<api::ListServices>(list_services),
            route<api::GetSaLoad>(get_sa_load)};
}

}  // namespace weft::admin
