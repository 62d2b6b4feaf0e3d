// The P_KeyTable of each end port, and of each switch port that enforces partitions.
#pragma once

#include "sm/program/reconciler.hpp"

namespace weft::sm {

// Every removal, then every addition, so that no port is ever in both its old and its new partition.
extern const Reconciler pkey_table;

bool holds_planned_keys(const Writing& writing, fabric::PortIndex port);
// The same, but also true of a port that refuses its table while the plan isolates nobody.
bool has_planned_keys(const Writing& writing, fabric::PortIndex port);

}  // namespace weft::sm
