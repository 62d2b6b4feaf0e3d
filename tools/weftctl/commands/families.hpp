// Every family of commands, in the order of the help. A new family is one source in this folder and one line
// here.
#pragma once

#include <algorithm>
#include <iterator>

#include "weftctl/call.hpp"

#define WEFT_COMMAND_FAMILIES(FAMILY) \
    FAMILY(manager_commands)          \
    FAMILY(state_commands)            \
    FAMILY(token_commands)            \
    FAMILY(inventory_commands)        \
    FAMILY(topology_commands)         \
    FAMILY(link_commands)             \
    FAMILY(job_commands)              \
    FAMILY(cable_commands)            \
    FAMILY(partition_commands)        \
    FAMILY(partition_edit_commands)   \
    FAMILY(policy_commands)           \
    FAMILY(isolation_commands)        \
    FAMILY(import_commands)           \
    FAMILY(bug_report_commands)       \
    FAMILY(m_key_commands)            \
    FAMILY(local_port_commands)       \
    FAMILY(probe_commands)            \
    FAMILY(administration_commands)   \
    FAMILY(event_commands)            \
    FAMILY(top_commands)              \
    FAMILY(focus_commands)            \
    FAMILY(congestion_commands)       \
    FAMILY(group_commands)            \
    FAMILY(virtual_fabric_commands)   \
    FAMILY(image_info_commands)       \
    FAMILY(counter_commands)          \
    FAMILY(history_commands)          \
    FAMILY(freeze_commands)

namespace weft::ctl {

#define WEFT_DECLARE_COMMANDS(family) Commands family();
WEFT_COMMAND_FAMILIES(WEFT_DECLARE_COMMANDS)

inline Commands all_commands() {
    Commands commands;
#define WEFT_ADD_COMMANDS(family) std::ranges::move(family(), std::back_inserter(commands));
    WEFT_COMMAND_FAMILIES(WEFT_ADD_COMMANDS)
    return commands;
}

}  // namespace weft::ctl
