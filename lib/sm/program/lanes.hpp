// Moves ports to their planned SL2VL and VLArb tables, in an order that never leaves a VL out of arbitration.
// The tables are written while the policy uses lanes, and until they are reset afterwards.
#pragma once

#include <set>

#include "sm/program/reconciler.hpp"

namespace weft::sm {

extern const Reconciler lanes;

bool has_planned_lanes(const Writing& writing, fabric::PortIndex port);
std::uint8_t planned_high_priority_limit(const Writing& writing, fabric::PortIndex port);  // VLHighLimit
std::vector<std::string> ports_without_planned_lanes(Writing& writing);                    // their labels
// Where the hardware cannot give the virtual fabrics what the policy asks for.
class LaneReport {
public:
    void review(const Writing& writing, const fabric::PortList& ports);  // all that have changed
    std::vector<Problem> problems(const fabric::Fabric& fabric) const;

private:
    std::set<fabric::PortIndex> crowded_;
    std::set<fabric::PortIndex> coarse_;
};

// For sl2vl.cpp and vlarb.cpp.
bool has_lane_tables(const Writing& writing, fabric::PortIndex port);
const partition::LaneLayout& layout_of(const Writing& writing, fabric::PortIndex port);
// A running port is read before it is written, so that a restart sends no Set. A new one is just written.
inline bool is_running(const PortRecord& record) {
    return record.state() > wire::PortState::init;
}
// A port that refuses keeps the tables that it has, and its link comes up all the same.
bool check_lanes(Writing& writing, fabric::PortIndex port, const Result<>& outcome);

}  // namespace weft::sm
