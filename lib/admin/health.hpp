// What the manager gives the routes of the cabling and of the cables.
#pragma once

#include <vector>

#include "health/cable_watch.hpp"
#include "health/fabric_watch.hpp"
#include "links/drain_guard.hpp"

namespace weft::admin {

struct CablingCheck {
    health::FabricPtr expected;
    health::CablingFaults faults;
};

struct CableReport {
    health::CableFacts facts;
    std::vector<links::DrainDecision> decisions;
};

class Health {
public:
    virtual ~Health() = default;
    virtual Result<CablingCheck> check_cabling() const = 0;
    virtual std::function<health::FabricPtr()> expected_fabric() const = 0;  // call the result off the loop
    virtual Task<Result<health::CablingFaults>> accept(health::AcceptRequest request) = 0;
    virtual Result<CableReport> cable_report() const = 0;
};

}  // namespace weft::admin
