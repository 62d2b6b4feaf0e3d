// Replication between managers that share a secret, over the fabric itself. A master has a feed for each
// standby, and a standby an intake. docs/failover.md has the protocol. For the event loop's thread.
#pragma once

#include <map>

#include "replica/feed.hpp"
#include "replica/intake.hpp"

namespace weft::replica {

// A live manager that would take over without the latest change.
struct Laggard {
    sm::ManagerRecord manager;
    std::string name;
    std::string reason;
};

class Replicator {
public:
    Replicator(const sm::Surroundings& surroundings, Keepers keepers, std::uint64_t seed);
    Replicator(const Replicator&) = delete;
    Replicator& operator=(const Replicator&) = delete;
    ~Replicator();

    // After a pass, or any other change of state or of managers.
    void review();

    // Waits, up to a limit, until the standbys have all that there is now.
    Task<std::vector<Laggard>> confirm(Duration patience);

    std::vector<Problem> problems() const;

private:
    std::optional<std::string> why_behind(const sm::ManagerRecord& other, std::uint64_t mark) const;

    EventLoop& loop_;
    mad::Dispatcher& dispatcher_;
    Keepers keepers_;
    Uniques uniques_;
    mad::Client client_;
    std::uint64_t marks_ = 0;
    TimePoint missed_standby_trusts_until_;
    Signal progress_;
    std::unique_ptr<Worker> worker_;
    Intake intake_;
    std::map<Guid, Feed> feeds_;
};

}  // namespace weft::replica
