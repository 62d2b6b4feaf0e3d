// Tells subscribers of traps, and of ports and groups that come and go. Each Report is repeated until it is
// acknowledged. A subscriber that stays silent loses its own reports, and holds up nobody else's.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <variant>

#include "mad/client.hpp"
#include "sa/subscriptions.hpp"
#include "sa/view.hpp"

namespace weft::sa {

class Reporter {
public:
    // `view` is the administrator's own, which changes. Nothing is reported while it has no snapshot.
    Reporter(EventLoop& loop, mad::Dispatcher& dispatcher, Subscriptions& subscriptions, const View& view);

    void report_trap(const wire::Mad& trap);
    // `guid` is the port's own, or an alias.
    void report_port(Guid port, Guid guid, const fabric::PKeyTable& keys, bool exists);
    void report_group(const wire::MemberRecord& group, bool exists);

    std::uint64_t acknowledged() const { return acknowledged_; }
    std::uint64_t lost() const { return lost_; }

private:
    using NotificationQueue = std::deque<std::shared_ptr<const Notification>>;
    using Origin = std::variant<Guid, PKey>;  // a port, or the partition of a group

    struct Mailbox {
        Guid port;
        std::uint32_t queue_pair = 0;

        auto operator<=>(const Mailbox&) const = default;
    };

    void raise(Origin origin, wire::TrapNumber number, Gid gid, fabric::PKeyTable audience);
    void publish(Origin origin, const wire::Mad& trap, PortIndex issuer, fabric::PKeyTable audience);
    Task<> distribute();
    void address_to(Guid subscriber, const std::shared_ptr<const Notification>& notification);
    Task<> send_to(Mailbox mailbox);
    std::optional<mad::Request> request_for(Mailbox mailbox, const Notification& notification) const;

    EventLoop& loop_;
    Subscriptions& subscriptions_;
    const View& view_;
    mad::Client client_;
    std::map<Origin, NotificationQueue>
        undistributed_;                              // taken in turn, so that one cannot crowd out the others
    std::map<Mailbox, NotificationQueue> outboxes_;  // each has a task that empties it
    std::uint64_t acknowledged_ = 0;
    std::uint64_t lost_ = 0;
    TaskGroup sending_;
    TaskGroup distributing_;
};

}  // namespace weft::sa
