#!/usr/bin/env bash
# Usage: tests/package/installed.sh PACKAGE_FOLDER
#
# Runs service.sh in the virtual machine. That has no network, so it is handed the package and all that apt
# would fetch for it there.
set -euo pipefail

work=$(mktemp --directory --tmpdir weft-package.XXXXXX)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/packages/partial"
cp "$1"/weft_*.deb "$work/packages"
apt-get install -qq --download-only --no-install-recommends -o Debug::NoLocking=1 -o APT::Sandbox::User="$(id -un)" \
    -o Dir::State::status="$(scripts/guest-root)/status" -o Dir::Cache="$work" -o Dir::Cache::archives=packages \
    "$work"/packages/weft_*.deb

scripts/guest --timeout 1200 --file "$work/packages" --file tests/package bash package/service.sh
