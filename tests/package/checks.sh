# shellcheck shell=bash
# What the scenarios of this folder are written in. The first check that fails ends the script.

trap 'echo "FAILED at line $LINENO: $BASH_COMMAND" >&2' ERR

scenario() {
    echo "== $*"
}

failed() {
    echo "FAILED at line ${BASH_LINENO[-2]}: $*" >&2
    exit 1
}

# says PATTERN COMMAND...: it succeeds, and prints that.
says() {
    local output
    output=$("${@:2}" 2>&1) || failed "${*:2} failed: $output"
    grep --quiet --extended-regexp -- "$1" <<<"$output" || failed "${*:2} did not say \"$1\", but: $output"
}

# refuses PATTERN COMMAND...: it fails, and prints that.
refuses() {
    local output
    if output=$("${@:2}" 2>&1); then failed "${*:2} succeeded: $output"; fi
    grep --quiet --extended-regexp -- "$1" <<<"$output" || failed "${*:2} did not say \"$1\", but: $output"
}

equal() {
    [[ $1 == "$2" ]] || failed "\"$1\" is not \"$2\""
}

eventually() {
    local deadline=$((SECONDS + 120))
    until "$@" >/dev/null 2>&1; do
        ((SECONDS < deadline)) || failed "$* never succeeded"
        sleep 0.5
    done
}
