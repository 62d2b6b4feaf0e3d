// Judges forwarding tables, whoever made them, by following them. It shares no code with the router, so that
// one mistake cannot be made twice.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "base/problem.hpp"
#include "fabric/fabric.hpp"
#include "fabric/forwarding.hpp"

namespace weft::routing {

struct MissingRoute {
    fabric::NodeIndex from;
    Lid to;

    bool operator==(const MissingRoute&) const = default;
};

struct CheckerNotes;

struct Verdict {
    // Pairs of a switch and a LID in use for which packets are dropped, go astray or loop.
    std::size_t missing_routes = 0;
    std::optional<MissingRoute> first_missing;
    // Switch ports of which each waits for credits from the next, and the last from the first. Every entry of
    // every table counts, with all traffic on one virtual lane.
    std::vector<fabric::PortIndex> credit_loop;
    std::shared_ptr<const CheckerNotes> notes;  // for the next check, which without them follows every LID

    bool is_sound() const { return missing_routes == 0 && credit_loop.empty(); }
};

Verdict check(const fabric::Fabric& fabric, const fabric::ForwardingTables& tables);

struct JudgedTables {
    const fabric::Fabric& fabric;
    const fabric::ForwardingTables& tables;
    const Verdict& verdict;
};

// The same verdict, given an earlier one. While the fabric keeps its indices, it follows only the routes that
// a change has touched.
Verdict check_change(const JudgedTables& earlier, const fabric::Fabric& fabric,
                     const fabric::ForwardingTables& tables);

std::vector<Problem> problems_of(const Verdict& verdict, const fabric::Fabric& fabric);

}  // namespace weft::routing
