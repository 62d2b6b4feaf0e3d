// Reads every active port once, many agents at a time, so that the silent ones hold up nobody.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/event_loop.hpp"
#include "base/task.hpp"
#include "mad/client.hpp"
#include "pm/agent.hpp"
#include "pm/sweep.hpp"

namespace weft::pm {

class Sweeper {
public:
    Sweeper(EventLoop& loop, mad::Dispatcher& dispatcher);

    void set_interval(Duration interval);  // time-outs follow it
    void allow_clears(bool allowed) { may_clear_ = allowed; }

    // The sweep comes with its fabric and blank samples, and must outlive the task. One at a time.
    Task<> fill(Sweep& sweep);

    // The nodes of which the last sweep missed a port, in the order of their GUIDs.
    const std::vector<std::string>& missed_nodes() const { return missed_nodes_; }

private:
    void follow(const std::shared_ptr<const fabric::Fabric>& fabric);
    std::vector<Agent*> polling_order();
    void note_missed(Sweep& sweep);

    EventLoop& loop_;
    mad::Client client_;
    Duration interval_{};
    bool may_clear_ = true;
    std::shared_ptr<const fabric::Fabric> fabric_;  // that the agents are placed in
    std::map<fabric::PortId, Agent> agents_;        // by end port
    std::vector<history::Part> parts_;              // of the last sweep
    std::vector<std::string> missed_nodes_;
    ProvenAttributes proven_;
};

}  // namespace weft::pm
