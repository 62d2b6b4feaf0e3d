// Where Weft differs from OpenSM on purpose. docs/dev/opensm-differences.md gives the reasons.
#pragma once

#include "interop/differential/site.hpp"

namespace weft::test::differential {

struct Case {
    const Site& site;
    const Question& question;
    Reply weft;
    Reply opensm;
};

struct Difference {
    const char* name;
    // Takes this one difference out of the replies, if it is there. What is left must be equal.
    void (*remove_from)(Case& both);
    bool always_shows = true;  // whatever the seed
};

std::span<const Difference> differences();

}  // namespace weft::test::differential
