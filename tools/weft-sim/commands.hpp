// The console's commands. Each reads and checks its whole line before it changes anything.
#pragma once

#include <set>
#include <span>
#include <string_view>

#include "weft-sim/arguments.hpp"
#include "weft-sim/server.hpp"

namespace weft::weft_sim {

struct Simulator {
    daemon::SystemLoop& loop;
    sim::Network& network;
    Server& server;
    std::set<sim::FlowId> flows;
    bool has_quit = false;

    const sim::Hardware& hardware() const { return network.hardware(); }
};

struct Command {
    std::string_view name;
    std::string_view arguments;
    std::string_view purpose;
    Result<> (*run)(Simulator& simulator, Arguments& arguments);
};

std::span<const Command> fault_commands();
std::span<const Command> agent_commands();
std::span<const Command> traffic_commands();
std::span<const Command> inspection_commands();

}  // namespace weft::weft_sim
