#include "sm/program/reconciler.hpp"

namespace weft::sm {

fabric::PortList due_ports(Writing& writing, const Reconciler& reconciler) {
    fabric::PortList ports;
    std::ranges::copy_if(writing.dirty_ports(), std::back_inserter(ports),
                         [&](fabric::PortIndex port) { return reconciler.is_due(writing, port); });
    return ports;
}

Task<> reconcile(Writing& writing, const Reconciler& reconciler) {
    return reconciler.write(writing, due_ports(writing, reconciler));
}

}  // namespace weft::sm
