// The parts of a manager that its services share. They outlive the services.
#pragma once

#include "fabric/names.hpp"
#include "manager/oracle.hpp"
#include "sm/subnet_manager.hpp"
#include "state/replicator.hpp"

namespace weft::manager {

struct Core {
    EventLoop& loop;
    Events& events;
    state::Replica& replica;
    sm::SubnetManager& subnet;
    state::Replicator& replicator;
    Oracle* oracle = nullptr;

    const state::State& state() const { return *replica.log.state(); }
    election::Election& election() const { return subnet.election(); }
    std::string name_of(Guid manager) const {
        return fabric::manager_label(*subnet.snapshot()->fabric, manager);
    }
};

}  // namespace weft::manager
