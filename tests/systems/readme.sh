#!/usr/bin/env bash
# The README's two commands work in a fresh clone of the last commit, on a Debian 12 that has nothing installed.
# WEFT_SUITE=unit runs only that suite of the second.
set -euo pipefail
source tests/systems/roots.sh

new_root bookworm
clone_inside

scenario "bookworm: ./dev demo"
inside /weft/dev demo | tee "$work/demo"
says 'One cable is bad' cat "$work/demo"

scenario "bookworm: ./dev test"
inside /weft/dev test "${WEFT_SUITE:-all}"
