// Writes the difference between the plan and what each device has confirmed. A device is read before it is
// written, so a restart or a takeover sets nothing.
#pragma once

#include <map>
#include <set>

#include "base/problem.hpp"
#include "cc/agents.hpp"
#include "cc/plan.hpp"

namespace weft::cc {

class Writer {
public:
    Writer(EventLoop& loop, Agents& agents) : loop_(loop), agents_(agents) {}

    // One round over the fabric as it is now. One at a time.
    Task<> write(config::CongestionSettings settings);
    // These take effect in the next round.
    void forget(const std::vector<Guid>& end_ports) { forgotten_.insert(end_ports.begin(), end_ports.end()); }
    void retry_now() { retries_now_ = true; }

    bool has_answered(Guid end_port) const;
    std::vector<Problem> problems() const;

private:
    // Of one item, by their meanings.
    struct Held {
        std::optional<std::uint64_t> shown;
        std::pair<std::uint64_t, std::uint64_t> last_set;  // what was asked, and what the device made of it
    };

    enum class State : std::uint8_t { unasked, confirmed, has_no_agent, keeps_other_values, failed };

    struct Device {
        State state = State::unasked;
        std::optional<wire::CongestionInfo> abilities;
        std::vector<Held> held;
        TimePoint next_look;
        Duration pause{};   // after its last failure
        std::string error;  // likewise
    };

    struct Round {
        SnapshotPtr snapshot;
        config::CongestionSettings settings;
        std::map<std::size_t, Items> host_plans;  // by the blocks that a table has room for
    };

    std::vector<fabric::PortIndex> follow(const fabric::Fabric& fabric);
    Task<> visit(Round& round, fabric::PortIndex port);
    Task<Result<State>> converge(Guid end_port, Device& device, const Items& items);
    Task<Result<>> converge(Guid end_port, Held& held, const Item& item);

    EventLoop& loop_;
    Agents& agents_;
    std::map<Guid, Device> devices_;  // by end port
    std::set<Guid> forgotten_;
    bool retries_now_ = false;
};

}  // namespace weft::cc
