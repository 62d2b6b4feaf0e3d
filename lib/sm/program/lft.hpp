// The linear forwarding table (LFT) of each switch, and its LinearFDBTop.
#pragma once

#include "sm/program/writing.hpp"

namespace weft::sm {

// What the switches hold, for a new master to keep. Null for an LFT that is not in use.
Task<fabric::ForwardingTables> read_lfts(DeviceAccess& access, const fabric::Fabric& fabric);
Task<std::shared_ptr<const fabric::Snapshot>> with_lfts_read(DeviceAccess& access, fabric::Snapshot seen);

// Switches with an Active link are written in an order that makes no loop.
Task<> write_idle_lfts(Writing& writing);
Task<> write_running_lfts(Writing& writing, Worker& planner);
// A cable that is about to become Active may have been moved, and old routes into it could then loop.
// False if a switch did not confirm.
Task<bool> close_stale_exits(Writing& writing, Worker& planner);

bool has_planned_lft(const Writing& writing, fabric::NodeIndex node);
std::vector<Guid> switches_without_lft(const Inventory& inventory);  // they refuse it

}  // namespace weft::sm
