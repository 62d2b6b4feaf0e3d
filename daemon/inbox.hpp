// What has arrived at a port and waits for the event loop. It is bounded, and a flood costs only its sender.
#pragma once

#include <cstddef>
#include <list>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "mad/transport.hpp"

namespace weft::daemon {

struct Arrival {
    mad::Packet packet;
    bool is_returned = false;  // one of our own requests, which got no answer; only its header counts
};

// Senders take turns. When it is full, the one with the most waiting loses its oldest request.
class FairQueue {
public:
    explicit FairQueue(std::size_t capacity) : capacity_(capacity) {}

    // The sender of the request that had to go, if one had to.
    std::optional<mad::Address> push(const Arrival& request);
    void take(std::size_t most, std::vector<Arrival>& batch);
    bool empty() const { return size_ == 0; }

private:
    using Sender = std::pair<Lid, Gid>;
    using Lines = std::map<Sender, std::list<Arrival>>;

    static Sender sender_of(const mad::Address& address);
    Arrival pop(Lines::iterator line);
    void note_length(const Sender& sender, std::size_t before, std::size_t after);

    std::size_t capacity_;
    std::size_t size_ = 0;
    Lines lines_;                                         // none is empty
    std::set<std::pair<std::size_t, Sender>> by_length_;  // of the lines
    Sender last_served_;
};

struct InboxLimits {
    std::size_t subnet_requests = 4096;     // traps and SMInfo
    std::size_t general_requests = 16'384;  // subnet administration
    std::size_t requests_per_batch = 128;   // of each kind, so that timers and newcomers get their turn
};

struct Shedding {
    std::size_t requests = 0;
    Lid last_sender;
};

// Not safe for two threads at once.
class Inbox {
public:
    explicit Inbox(InboxLimits limits = {})
        : requests_per_batch_(limits.requests_per_batch),
          subnet_requests_(limits.subnet_requests),
          general_requests_(limits.general_requests) {}

    void push(const Arrival& arrival);
    // Replaces `batch` with every answer, then some SMPs, then some other requests.
    void take_batch(std::vector<Arrival>& batch);
    bool empty() const { return answers_.empty() && subnet_requests_.empty() && general_requests_.empty(); }

    Shedding take_shedding() { return std::exchange(shedding_, {}); }

private:
    std::size_t requests_per_batch_;
    std::vector<Arrival> answers_;  // never shed: our own windows bound them
    FairQueue subnet_requests_;
    FairQueue general_requests_;
    Shedding shedding_;
};

}  // namespace weft::daemon
