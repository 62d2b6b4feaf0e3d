// The check that every agent makes of an SMP's M_Key (IBA 14.2.4), and the leases that wrong keys start.
#pragma once

#include <map>

#include "sim/traps.hpp"

namespace weft::sim {

class MKeyCheck {
public:
    MKeyCheck(EventLoop& loop, Hardware& hardware, Traps& traps)
        : loop_(loop), hardware_(hardware), traps_(traps) {}

    // For a Get, a Set or a TrapRepress. One that is not admitted is dropped without an answer.
    bool admits(const Delivery& smp);

private:
    void note_violation(PortIndex end_port, const Delivery& smp);
    void end_lease(PortIndex end_port);

    EventLoop& loop_;
    Hardware& hardware_;
    Traps& traps_;
    std::map<PortIndex, Timer> running_leases_;
};

}  // namespace weft::sim
