#include "sa/services.hpp"

namespace weft::sa {
namespace {

using wire::ServiceRecord;

constexpr std::string_view service_kind = "service";

store::Registration::Name stored_name(const ServiceName& name) {
    return {std::string{service_kind}, fmt::format("{} {:#x} {}", name.partition, name.service_id, name.gid)};
}

bool has_key(const ServiceRecord& record) {
    return record.key != ServiceRecord::Key{};
}

}  // namespace

void Services::restore(const store::Registrations& stored) {
    for_each_stored<ServiceRecord>(stored, service_kind,
                                   [&](const store::Registration& row, const ServiceRecord& record) {
                                       Service service{record, row.owner};
                                       if (record.lease_seconds != ServiceRecord::endless_lease)
                                           service.lease_ends = WallTime{WallTime::duration{row.detail}};
                                       if (find(ServiceName::of(record)) == nullptr) enter(service);
                                   });
    end_leases();
}

const Service* Services::find(const ServiceName& name) const {
    const auto found = services_.find(name);
    return found != services_.end() ? &found->second : nullptr;
}

std::size_t Services::count_of(Guid owner) const {
    const auto found = by_owner_.find(owner);
    return found != by_owner_.end() ? found->second.size() : 0;
}

bool Services::is_reserved_against(const ServiceRecord& record) const {
    const auto found = reservations_.find({record.pkey.base(), record.name});
    return found != reservations_.end() && found->second.key != record.key;
}

ServiceRecord Services::with_lease_left(const Service& service) const {
    ServiceRecord record = service.record;
    if (service.lease_ends) {
        const auto left = std::chrono::ceil<std::chrono::seconds>(*service.lease_ends - loop_.wall_now());
        record.lease_seconds =
            static_cast<std::uint32_t>(std::clamp<std::int64_t>(left.count(), 0, record.lease_seconds));
    }
    return record;
}

void Services::enter(const Service& service) {
    const ServiceName name = ServiceName::of(service.record);
    services_[name] = service;
    by_owner_[service.owner].insert(name);
    if (service.lease_ends) leases_.emplace(*service.lease_ends, name);
    if (!has_key(service.record)) return;
    Reservation& reservation = reservations_[{name.partition, service.record.name}];
    reservation = {service.record.key, reservation.holders + 1};
}

void Services::put(const ServiceRecord& record, Guid owner) {
    Service service{record, owner};
    if (record.lease_seconds != ServiceRecord::endless_lease)
        service.lease_ends = loop_.wall_now() + std::chrono::seconds{record.lease_seconds};
    erase(ServiceName::of(record));
    enter(service);
    journal_.put(stored_name(ServiceName::of(record)), owner, record,
                 service.lease_ends.value_or(WallTime{}).time_since_epoch().count());
    end_leases();
}

void Services::erase(ServiceName name) {
    const auto found = services_.find(name);
    if (found == services_.end()) return;
    const Service& service = found->second;
    const std::pair reserved{name.partition, service.record.name};
    if (has_key(service.record) && --reservations_[reserved].holders == 0) reservations_.erase(reserved);
    if (service.lease_ends) leases_.erase({*service.lease_ends, name});
    by_owner_[service.owner].erase(name);
    if (count_of(service.owner) == 0) by_owner_.erase(service.owner);
    services_.erase(found);
    journal_.erase(stored_name(name));
}

void Services::forget(Guid owner) {
    while (count_of(owner) > 0) erase(*by_owner_[owner].begin());
}

void Services::drop_non_members(const View& view) {
    std::vector<ServiceName> outsiders;
    for (const auto& [name, service] : services_) {
        if (view.has_left(service.owner, name.partition)) outsiders.push_back(name);
    }
    for (const ServiceName& name : outsiders) erase(name);
}

void Services::end_leases() {
    while (!leases_.empty() && leases_.begin()->first <= loop_.wall_now()) erase(leases_.begin()->second);
    if (leases_.empty()) return;
    // The wall clock may be stepped, so it is looked at again within a minute.
    next_lease_end_ = loop_.after(std::min<Duration>(leases_.begin()->first - loop_.wall_now(), 1min),
                                  [this] { end_leases(); });
}

}  // namespace weft::sa
