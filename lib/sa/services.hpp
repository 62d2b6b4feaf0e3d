// The services that ports have registered, and their leases.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "sa/journal.hpp"
#include "sa/view.hpp"
#include "wire/records.hpp"

namespace weft::sa {

struct ServiceName {
    PKey partition;  // the base
    std::uint64_t service_id = 0;
    Gid gid;

    static ServiceName of(const wire::ServiceRecord& record) {
        return {record.pkey.base(), record.service_id, record.gid};
    }
    auto operator<=>(const ServiceName&) const = default;
};

struct Service {
    wire::ServiceRecord record;
    Guid owner;
    std::optional<WallTime> lease_ends;  // wall time, so that it runs on while the daemon is stopped
};

class Services {
public:
    Services(EventLoop& loop, Journal& journal) : loop_(loop), journal_(journal) {}

    void restore(const store::Registrations& stored);

    const std::map<ServiceName, Service>& all() const { return services_; }
    const Service* find(const ServiceName& name) const;
    std::size_t count_of(Guid owner) const;
    // A name that is registered with a key is reserved, in its partition, for those who know that key.
    bool is_reserved_against(const wire::ServiceRecord& record) const;
    wire::ServiceRecord with_lease_left(const Service& service) const;

    void put(const wire::ServiceRecord& record, Guid owner);
    void erase(ServiceName name);
    void forget(Guid owner);
    void drop_non_members(const View& view);

private:
    struct Reservation {
        wire::ServiceRecord::Key key{};
        std::size_t holders = 0;
    };

    void enter(const Service& service);
    void end_leases();

    EventLoop& loop_;
    Journal& journal_;
    std::map<ServiceName, Service> services_;
    std::map<Guid, std::set<ServiceName>> by_owner_;
    std::map<std::pair<PKey, wire::ServiceRecord::Name>, Reservation> reservations_;
    std::set<std::pair<WallTime, ServiceName>> leases_;
    Timer next_lease_end_;
};

}  // namespace weft::sa
