// Matchers for the outcome of a program.
#pragma once

#include <gmock/gmock.h>

#include "interop/rig/process.hpp"

namespace weft::test {

MATCHER_P2(ExitsSaying, status, words, "") {
    return arg.status == status && (arg.output + arg.errors).find(words) != std::string::npos;
}

MATCHER_P(ExitsWith, status, "") {
    return arg.status == status;
}

}  // namespace weft::test
