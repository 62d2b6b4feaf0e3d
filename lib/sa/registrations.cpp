// Who may register services, subscribe to notices and set alias GUIDs, and who may see them.
#include <algorithm>

#include "sa/handlers.hpp"

namespace weft::sa {
namespace {

using wire::GuidBlock;
using wire::GuidInfoRecord;
using wire::InformInfo;
using wire::ServiceRecord;
using wire::Status;
using ServicePart = ServiceRecord::Part;

ServiceRecord as_shown_to(const Request& request, ServiceRecord record) {
    if (!request.is_trusted) record.key = {};
    return record;
}

ServiceRecord with_defaults(const Request& request) {
    auto record = request.record<ServiceRecord>();
    if (!request.given.has(ServicePart::pkey)) record.pkey = default_partition.as_full();
    if (!request.given.has(ServicePart::lease)) record.lease_seconds = ServiceRecord::endless_lease;
    if (!request.given.has(ServicePart::key)) record.key = {};
    return record;
}

// The port whose service it is: the caller, unless a trusted one acts for another.
std::optional<Guid> owner_of(const Registry& registry, const Request& request, const ServiceRecord& record) {
    const std::optional<PortIndex> port = registry.aliases.find_port(request.view, record.gid);
    if (!port || !(port == request.caller || (request.is_trusted && request.sees(*port))))
        return std::nullopt;
    if (!request.view.holds(*port, record.pkey) || !request.view.holds(request.caller, record.pkey))
        return std::nullopt;
    return request.view.fabric()[*port].guid;
}

bool is_locked_against(const Service& service, const ServiceRecord& record) {
    return service.record.key != ServiceRecord::Key{} && service.record.key != record.key;
}

bool may_watch(const Registry& registry, const Request& request, const InformInfo& info) {
    if (info.gid.is_multicast()) return true;
    if (info.gid != Gid{}) {
        const std::optional<PortIndex> port = registry.aliases.find_port(request.view, info.gid);
        return port && request.sees(*port);
    }
    // Any other range is accepted: each report is sent only if its subscriber may see what it is about.
    return info.first_lid == permissive_lid || info.first_lid <= last_unicast_lid;
}

// The entries of a block that a request is about, or why it may not change them.
struct AliasChange {
    Status status = Status::ok;
    Guid port;
    std::vector<std::size_t> indices;
};

AliasChange alias_change_of(const Request& request, const GuidInfoRecord& asked) {
    using enum GuidInfoRecord::Part;
    if (!request.given.has(lid, block)) return {Status::too_few_components};
    const std::optional<PortIndex> port = request.view.fabric().find_end_port(asked.lid);
    if (!port || !request.sees(*port)) return {Status::no_records};
    if (port != request.caller && !request.is_trusted) return {Status::denied};

    const std::size_t first = asked.block * GuidBlock::size;
    const std::size_t end = std::min(first + GuidBlock::size, guid_capacity(request.view, *port));
    if (first >= end) return {Status::no_records};
    AliasChange change{.port = request.view.fabric()[*port].guid};
    for (std::size_t index = first; index < end; ++index) {
        if (request.given.has(static_cast<std::size_t>(first_guid) + index - first))
            change.indices.push_back(index);
    }
    if (!change.indices.empty() && change.indices.front() == 0) return {Status::invalid_request};
    return change;
}

}  // namespace

Answer register_service(Registry& registry, const Request& request) {
    const ServiceRecord record = with_defaults(request);
    if (!request.given.has(ServicePart::service_id, ServicePart::gid)) return {Status::invalid_request};
    const std::optional<Guid> owner = owner_of(registry, request, record);
    if (!owner) return {Status::invalid_request};
    const Service* earlier = registry.services.find(ServiceName::of(record));
    if (registry.services.is_reserved_against(record) ||
        (earlier != nullptr && is_locked_against(*earlier, record)))
        return {Status::denied};
    if (earlier == nullptr && registry.services.count_of(*owner) >= registry.quotas.services_per_port) {
        registry.refusals.note_quota(*owner, "it has reached sa.services_per_port");
        return {Status::no_resources};
    }
    registry.services.put(record, *owner);
    return Answer::of(as_shown_to(request, record));
}

Answer remove_service(Registry& registry, const Request& request) {
    const ServiceRecord record = with_defaults(request);
    if (!owner_of(registry, request, record)) return {Status::invalid_request};
    const Service* service = registry.services.find(ServiceName::of(record));
    if (service == nullptr) return {Status::no_records};
    if (is_locked_against(*service, record)) return {Status::denied};
    Answer answer = Answer::of(as_shown_to(request, registry.services.with_lease_left(*service)));
    registry.services.erase(ServiceName::of(record));
    return answer;
}

Answer find_services(Registry& registry, const Request& request) {
    const auto offer = [&services = registry.services](const Request& query, const Service& service,
                                                       Table& table) {
        if (query.view.holds(query.caller, service.record.pkey) && query.sees(service.owner) &&
            table.matches(service.record))
            table.add(as_shown_to(query, services.with_lease_left(service)));
    };
    return search_entries(request, request.record<ServiceRecord>(), registry.services.all(), offer);
}

Answer subscribe(Registry& registry, const Request& request) {
    const auto asked = request.record<InformInfo>();
    if (asked.is_generic != 0 && is_security_trap(wire::TrapNumber{asked.number}) && !request.is_trusted)
        return {Status::invalid_request};
    const Guid port = request.caller_guid();
    InformInfo info = asked;
    info.subscribe = 1;
    info.queue_pair = request.packet.peer.queue_pair;
    const bool exists = registry.subscriptions.has(port, info);
    if (asked.subscribe == 0 && exists) {
        registry.subscriptions.erase(port, info);
    } else if (asked.subscribe != 1 || !may_watch(registry, request, info)) {
        return {Status::invalid_request};
    } else if (!exists && registry.subscriptions.of(port).size() >= registry.quotas.subscriptions_per_port &&
               !registry.subscriptions.erase_a_silent_one(port)) {
        registry.refusals.note_quota(port, "it has reached sa.subscriptions_per_port");
        return {Status::no_resources};
    } else {
        registry.subscriptions.put(port, {info, request.is_trusted});
    }
    return Answer::of(asked);
}

Answer find_subscriptions(Registry& registry, const Request& request) {
    const auto offer = [](const Request& query, const std::vector<Subscription>& held, Table& table,
                          Guid port) {
        if (!query.sees(port)) return;
        wire::InformInfoRecord record{.subscriber = query.view.gid_of(port)};
        for (const Subscription& subscription : held) {
            record.info = subscription.info;
            if (!query.is_trusted) record.info.queue_pair = 0;
            table.offer(record);
            ++record.position;
        }
    };
    return search_entries(request, request.record<wire::InformInfoRecord>(), registry.subscriptions.all(),
                          offer);
}

Answer set_aliases(Registry& registry, const Request& request) {
    auto record = request.record<GuidInfoRecord>();
    const AliasChange change = alias_change_of(request, record);
    if (change.status != Status::ok) return {change.status};
    for (const std::size_t index : change.indices)
        registry.aliases.set(request.view, change.port, index, record.guids.entries[index % GuidBlock::size]);
    record.guids = registry.aliases.block_of(change.port, record.block);
    return Answer::of(record);
}

Answer remove_aliases(Registry& registry, const Request& request) {
    auto record = request.record<GuidInfoRecord>();
    const AliasChange change = alias_change_of(request, record);
    if (change.status != Status::ok) return {change.status};
    for (const std::size_t index : change.indices) registry.aliases.erase(change.port, index);
    record.guids = registry.aliases.block_of(change.port, record.block);
    return Answer::of(record);
}

}  // namespace weft::sa
