// The shape that every attribute of a port has in a sweep. stages.cpp lists them, in the order of writing.
#pragma once

#include "sm/program/writing.hpp"

namespace weft::sm {

struct Reconciler {
    // The port has not confirmed what is planned for it. A port for which no reconciler is due is not looked
    // at again until the plan or the inventory changes for it.
    bool (*is_due)(const Writing& writing, fabric::PortIndex port) = nullptr;
    // It is given the ports that are due.
    Task<> (*write)(Writing& writing, fabric::PortList ports) = nullptr;
    // If there is one, a link is not activated until it is true of both ends.
    bool (*is_ready)(const Writing& writing, fabric::PortIndex port) = nullptr;
};

fabric::PortList due_ports(Writing& writing, const Reconciler& reconciler);
Task<> reconcile(Writing& writing, const Reconciler& reconciler);

}  // namespace weft::sm
