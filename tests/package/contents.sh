#!/usr/bin/env bash
# Usage: tests/package/contents.sh PACKAGE_FOLDER
#
# What the packages hold, looked at without installing them.
set -euo pipefail
source tests/package/checks.sh

root=$(mktemp --directory --tmpdir weft-package.XXXXXX)
trap 'rm -rf "$root"' EXIT
for package in "$1"/*.deb; do dpkg-deb --extract "$package" "$root"; done
shared=$root/usr/share/weft

scenario "lintian finds no error"
lintian --allow-root --fail-on error "$1"/*.deb

scenario "The manual pages are sound, and have every command, flag and setting"
page() {
    MANWIDTH=100 man --warnings --manpath "$root/usr/share/man" "$1"
}
for name in weftctl weftd weft-sim weft.yaml weft-partitions; do equal "$(page "$name" 2>&1 >/dev/null)" ''; done
says '^ +partition add NAME MEMBER' page weftctl
says '^ +--state-dir DIR' page weftd
says '^ +counters.interval: 10s' page weft.yaml

scenario "bash completes commands, options, choices and settings"
offer() (
    # shellcheck disable=SC1090  # It is made by the build.
    source "$root/usr/share/bash-completion/completions/$1"
    # shellcheck disable=SC2034  # The completion reads them.
    COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
    "_$1"
    echo "${COMPREPLY[*]}"
)
equal "$(offer weftctl sta)" status
equal "$(offer weftctl --json freeze re)" 'renew release'
equal "$(offer weftctl partition add tenant-a --d)" --dry-run
equal "$(offer weftctl nodes --type s)" switch
equal "$(offer weftctl --socket '')" ''
equal "$(offer weftd --si)" --simulate
equal "$(offer weftd --set sm.pri)" sm.priority=

# fits SCHEMA: the YAML on standard input.
fits() {
    yq --slurp '.[0]' | /usr/bin/jsonschema "$shared/$1.schema.json"
}

scenario "The schema of the settings takes every default, and refuses mistakes"
fits weft <"$root/etc/weft/weft.yaml"
sed -E 's/#(\w)/\1/' "$root/etc/weft/weft.yaml" | fits weft
refuses priorty fits weft <<<'sm: {priorty: 1}'
refuses maximum fits weft <<<'sm.priority: 16'

scenario "The schema of the policy agrees with weftd and the manual"
for policy in "$root/etc/weft/partitions.yaml.example" examples/two-tenants.yaml tests/package/every-field.yaml; do
    says 'is valid, with' "$root/usr/sbin/weftd" --check --config config/weft.yaml --partitions "$policy"
    fits partitions <"$policy"
done
refuses ful fits partitions <<<'partitions: [{name: a, pkey: 1, ful: [all]}]'
in_schema=$(jq --raw-output '.definitions.partition.properties | keys[]' "$shared/partitions.schema.json" | sort)
equal "$(yq --raw-output '.partitions[0] | keys[]' tests/package/every-field.yaml | sort)" "$in_schema"
equal "$(sed -n '/^| Field/,/^$/p' docs/policy-files.md | cut -d'|' -f2 | grep -oP '`\K\w+' | sort)" "$in_schema"

scenario "OpenSM's libraries are linked in, with their licence"
equal "$(objdump --private-headers "$root"/usr/{bin,sbin}/* | grep --extended-regexp 'NEEDED.*(opensm|osmcomp)' || true)" ''
says 'Redistribution and use' cat "$root/usr/share/doc/weft/licences/opensm.txt"

scenario "The web page is there, built, with the licences of its libraries"
says main.js cat "$shared/web/index.html"
says preact cat "$shared/web/licences.txt"

scenario "The description of the API is valid OpenAPI"
/usr/bin/jsonschema --instance "$shared/openapi.json" /usr/share/openapi-specification/schemas/v3.0/schema.json
equal "$(jq --compact-output '.paths["/v1/partitions/{name}/add"].post.requestBody.content[].schema.required' \
    "$shared/openapi.json")" '["members"]'
