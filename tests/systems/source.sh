#!/usr/bin/env bash
# The last commit builds on Debian 13 without a warning, and passes its unit tests there.
set -euo pipefail
source tests/systems/roots.sh

scenario "trixie: the source builds, and passes its unit tests"
new_root trixie
clone_inside
inside WEFT_CMAKE_FLAGS='-DWEFT_WERROR=ON -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG=-O0' \
    sh -c '/weft/dev test unit && cmake --build /weft/build --target weftd weftctl weft-sim'
