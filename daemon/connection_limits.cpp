#include "daemon/connection_limits.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"

namespace weft::daemon {

std::size_t HttpLimits::places(api::Access access) const {
    switch (access) {
        case api::Access::none: return strangers;
        case api::Access::jobs:
        case api::Access::tenant: return tenants;
        case api::Access::read: return readers;
        case api::Access::change: break;
    }
    return changers;
}

Result<> ConnectionLimits::admit(int connection, const api::Caller& caller, TimePoint now) {
    const auto known = clients_.find(connection);
    if (known != clients_.end() && known->second.caller.name == caller.name) return {};
    const auto is_alike = [&](const Client& other) { return other.caller.access == caller.access; };
    const auto is_own = [&](const Client& other) {
        return is_alike(other) && other.caller.name == caller.name;
    };
    const std::size_t places = limits_.places(caller.access);
    const std::size_t share = places - places / 8;
    if (!make_place(is_own, share, now)) {
        return fail(ErrorCode::limit_exceeded, "{} has {} open already; close some, or try again shortly",
                    caller.name, counted(share, "connection"));
    }
    if (!make_place(is_alike, places, now)) {
        return fail(ErrorCode::limit_exceeded,
                    "the daemon already has {} open at this level of access; try again shortly",
                    counted(places, "connection"));
    }
    clients_[connection] = {caller, now};
    return {};
}

Result<> ConnectionLimits::hold(int connection, Load load, TimePoint now) {
    const auto found = clients_.find(connection);
    if (found == clients_.end()) return {};
    Client& client = found->second;
    client.load = {};
    const api::Access access = client.caller.access;
    const auto is_in_the_way = [&](const Client& other) {
        return other.caller.access == access && other.load.is_large();
    };
    while (load.is_large()) {
        const std::size_t held = bytes_held(access, {});
        if (held < limits_.held_bytes || bytes_held(access, load) - held <= always_affordable) break;
        if (!evict_slowest(is_in_the_way, now)) {
            return fail(ErrorCode::limit_exceeded,
                        "{} MiB of requests and replies are under way; try again shortly", held >> 20);
        }
    }
    client.load = std::move(load);
    return {};
}

void ConnectionLimits::set_awaited_since(int connection, std::optional<TimePoint> since) {
    if (const auto found = clients_.find(connection); found != clients_.end())
        found->second.awaited_since = since;
}

bool ConnectionLimits::make_place(const Filter& among, std::size_t places, TimePoint now) {
    const auto taken = std::ranges::count_if(clients_, among, &decltype(clients_)::value_type::second);
    return static_cast<std::size_t>(taken) < places || evict_slowest(among, now);
}

bool ConnectionLimits::evict_slowest(const Filter& among, TimePoint now) {
    std::optional<int> slowest;
    TimePoint earliest = TimePoint::max();
    for (const auto& [connection, client] : clients_) {
        const Duration grace =
            client.caller.access == api::Access::none ? limits_.strangers_grace : limits_.grace;
        if (!client.awaited_since || *client.awaited_since >= std::min(earliest, now - grace) ||
            !among(client))
            continue;
        slowest = connection;
        earliest = *client.awaited_since;
    }
    if (!slowest) return false;
    leave(*slowest);
    evict_(*slowest);
    return true;
}

std::size_t ConnectionLimits::bytes_held(api::Access access, const Load& further) const {
    std::size_t bytes = 0;
    std::set<const std::string*> seen;
    const auto add = [&](const Load& load) {
        bytes += load.own_bytes;
        for (const auto& piece : load.shared) bytes += seen.insert(piece.get()).second ? piece->size() : 0;
    };
    for (const auto& [connection, client] : clients_) {
        if (client.caller.access == access) add(client.load);
    }
    add(further);
    return bytes;
}

}  // namespace weft::daemon
