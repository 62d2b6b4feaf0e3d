// Replication between managers that share a secret, over the fabric itself. A master has a sender for each
// standby, and a standby a receiver. docs/dev/formats.md has the protocol. For the event loop's thread.
//
// A standby that takes over trusts that it has missed nothing if its master's card showed no newer entry a
// short while before. So a change that a standby has not confirmed is acknowledged only once that trust has
// run out.
#pragma once

#include <map>

#include "state/receiver.hpp"
#include "state/sender.hpp"

namespace weft::state {

struct Standby {
    Guid guid;
    std::optional<TimePoint> lacked_copy_at;  // by its last answer
};

class Replicator {
public:
    Replicator(EventLoop& loop, mad::Dispatcher& dispatcher, weft::Log log, Replica& replica, Peers& peers,
               std::uint64_t seed);
    Replicator(const Replicator&) = delete;
    Replicator& operator=(const Replicator&) = delete;
    ~Replicator();

    // After any change among the managers. There are no standbys unless this one is master.
    void review(std::span<const Standby> standbys, Duration time_of_trust);
    // Its process has ended, and its trust with it.
    void note_stop(Guid standby) { trusts_until_.erase(standby); }

    void send(std::span<const Entry> entries);  // none: the whole state
    void send(const Assignments& changes);
    void send(const store::Registration::Name& name, const std::optional<store::Registration>& row);

    // Waits a moment until the standbys have all that there is now. From then on the card may show it.
    Task<Wait> release();
    // The same, and then until no standby that lacks it could take over without doubt.
    Task<Wait> confirm();
    LogPosition released_head() const {
        return senders_.empty() ? shared_.replica.log.state()->head : released_;
    }

    // Why that standby does not have all that there was when the wait began, if it does not.
    std::optional<std::string> lag_of(Guid standby, Wait wait) const;
    std::map<Guid, std::string> long_lags() const;

private:
    Replication shared_;
    Receiver receiver_{shared_};
    std::map<Guid, Sender> senders_;
    LogPosition released_;
    Duration time_of_trust_{};
    std::map<Guid, TimePoint> trusts_until_;
};

}  // namespace weft::state
