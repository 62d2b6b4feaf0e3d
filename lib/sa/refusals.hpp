// Joins and paths that were refused, in words. A host learns only a status code, so this is where an
// administrator finds out why its IPoIB stays down.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/events.hpp"
#include "sa/request.hpp"

namespace weft::sa {

struct Refusal {
    enum class Kind : std::uint8_t { join, path };

    Kind kind = Kind::join;
    Gid subject;  // the group, or the destination
    Guid port;    // that asked
    wire::Status status{};
    std::string reason;
    std::uint64_t count = 0;
    WallTime last_time;
};

struct QuotaRefusal {
    std::string reason;
    TimePoint time;
};

class Refusals {
public:
    static constexpr std::size_t most_per_port = 8;  // of each kind; the latest stay

    Refusals(const EventLoop& loop, Events& events) : loop_(loop), events_(events) {}

    Answer refuse(const Request& request, Refusal::Kind kind, Gid subject, wire::Status status,
                  std::string reason);
    // The same request has now been granted.
    void withdraw(Guid port, Refusal::Kind kind, Gid subject);
    void note_quota(Guid port, std::string reason) { over_quota_[port] = {std::move(reason), loop_.now()}; }
    void forget(Guid port) {
        by_port_.erase(port);
        over_quota_.erase(port);
    }

    std::vector<Refusal> all() const;                                               // the latest first
    const std::map<Guid, QuotaRefusal>& over_quota() const { return over_quota_; }  // the latest of each port

private:
    void announce(const Request& request, const Refusal& refusal);

    const EventLoop& loop_;
    Events& events_;
    std::map<Guid, std::vector<Refusal>> by_port_;  // the latest last
    std::map<Guid, QuotaRefusal> over_quota_;
    TimePoint minute_began_;
    unsigned events_this_minute_ = 0;
};

}  // namespace weft::sa
