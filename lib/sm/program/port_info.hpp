// PortInfo: LID, LMC, MasterSMLID, GidPrefix, M_Key, NeighborMTU, OperationalVLs, the enforcement bits and
// ClientReregister. PortState is in activate.hpp.
#pragma once

#include "sm/program/reconciler.hpp"

namespace weft::sm {

// For the manager's own port and the switches' ports 0. They come first, so that a switch's MasterSMLID names
// the master that last wrote its P_Keys.
extern const Reconciler own_and_port0_info;
// For all other ports. NeighborMTU and OperationalVLs change only on links that are coming up.
extern const Reconciler port_info;
// Sends ClientReregister to the ports that are marked for it, and have not had it with their settings.
extern const Reconciler client_reregister;

bool has_planned_settings(const Writing& writing, fabric::PortIndex port);
// Its LID does not read back, or its enforcement bits do not while isolation rests on them.
bool ignores_what_matters(const Writing& writing, fabric::PortIndex port);
// A Set that gives the port its planned settings and this state.
wire::PortInfo planned_port_info(const Writing& writing, fabric::PortIndex port, wire::PortState state);

}  // namespace weft::sm
