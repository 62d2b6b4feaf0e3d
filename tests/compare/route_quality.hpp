// What the tables that a manager has written are worth, as read back from the switches.
#pragma once

#include <array>

#include "compare/contender.hpp"
#include "support/collectives.hpp"

namespace weft::compare {

constexpr std::array opensm_engines{"minhop", "updn", "ftree", "dfsssp", "nue"};  // the first is its default
constexpr Duration longest_routing = 150s;

struct Quality {
    std::string flaw;  // empty if the routes are sound
    std::optional<double> bandwidth;
    test::CollectiveBandwidth of_jobs;

    double if_sound() const { return flaw.empty() ? bandwidth.value_or(0) : 0; }
};

Quality quality_of_routes(const test::Ibsim& fabric, const std::vector<fabric::Rail>& rails = {});

}  // namespace weft::compare
