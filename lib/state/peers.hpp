// What replication needs from the rest of the manager.
#pragma once

#include "base/log.hpp"
#include "mad/client.hpp"
#include "state/replica.hpp"
#include "state/session.hpp"

namespace weft::state {

using Wait = Id<struct WaitTag, std::uint64_t>;  // counts the times that somebody has waited for the standbys

class Peers {
public:
    virtual ~Peers() = default;

    virtual std::optional<SecretKey> secret() const = 0;
    virtual Guid own_port() const = 0;

    // For a master.
    virtual bool may_write() const = 0;
    virtual std::optional<mad::Address> address_of(Guid standby) const = 0;
    virtual Meeting meeting_with(Guid standby) const = 0;
    virtual void on_merged() = 0;
    virtual const store::Registrations& registrations() const = 0;

    // For a standby.
    virtual std::optional<Guid> master() const = 0;  // if it has the secret
    virtual void set_has_copy(bool has_copy) = 0;
    virtual void adopt(const store::RegistrationChanges& changes, bool is_whole) = 0;
};

// What the senders and the receiver share, and which outlives them.
struct Replication {
    EventLoop& loop;
    mad::Dispatcher& dispatcher;
    weft::Log log;
    Replica& replica;
    Peers& peers;
    Nonces nonces;
    mad::Client client{
        loop, dispatcher, {.window = 16, .window_per_gate = 8, .timeout = 100ms, .retries = 9}};
    std::unique_ptr<Worker> packer = loop.make_worker("replica");
    Wait last_wait;
    Signal progress{loop};  // notified when a standby has confirmed something
};

}  // namespace weft::state
