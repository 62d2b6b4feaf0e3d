// Puts together what a picture of the fabric needs. Pure, so it may run on any thread.
#pragma once

#include "api/map.hpp"
#include "fabric/link_hold.hpp"
#include "health/expected_fabric.hpp"
#include "history/criteria.hpp"
#include "history/port_set.hpp"

namespace weft::admin {

struct MapFacts {
    fabric::Snapshot seen;                   // without vacant slots
    history::ImagePtr image;                 // or null. It may be a little older than `seen`
    bool is_past = false;                    // `seen` is that of the image
    history::RoutesPtr routes;               // or null
    std::optional<history::PortSet> chosen;  // of the image
    health::FabricPtr expected;              // or null
    bool is_compared = false;                // so that `faults` has all that there are
    health::CablingFaults faults;
    fabric::LinkHolds holds;
    fabric::HostNames hosts;
    history::CriteriaPtr criteria;
};

api::FabricMap describe_map(const MapFacts& facts);

}  // namespace weft::admin
