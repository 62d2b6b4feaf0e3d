# shellcheck shell=bash
# Clean Debian roots, for the scripts of this folder. They run as root, from the top of the source tree.

# shellcheck source=tests/package/checks.sh
source tests/package/checks.sh

work=$(mktemp --directory --tmpdir=/var/tmp weft-systems.XXXXXX)
chmod 755 "$work" # apt downloads as a user of its own
root=
started=()

clean_up() {
    (($? == 0)) || find "$work" -maxdepth 1 -name '*.log' -exec tail --verbose {} + >&2
    stop_all
    rm -rf --one-file-system "$work"
}
trap clean_up EXIT

# new_root RELEASE [PACKAGE...]: the commands below then mean this one.
new_root() {
    [[ -z $root ]] || rm -rf --one-file-system "$root"
    root=$work/$1
    mmdebstrap --quiet --mode=root --variant=minbase --include="apt ${*:2}" "$1" "$root" </dev/null >"$work/log" 2>&1 ||
        failed "cannot make a root of $1: $(tail "$work/log")"
    mkdir -p "$root/ccache" "${CCACHE_DIR:=$work/ccache}"
}

# The mounts are in a namespace of the command's own, and go with it.
enter() {
    # shellcheck disable=SC2016  # The inner shell expands them.
    exec unshare --mount sh -ec 'root=$1 cache=$2; shift 2
        mount --bind "$root" "$root" # rpm wants / to be a mount
        mount -t proc proc "$root/proc"
        mount --rbind /dev "$root/dev"
        mount --bind "$cache" "$root/ccache"
        exec chroot "$root" "$@"' - "$root" "$CCACHE_DIR" \
        env --ignore-environment PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin HOME=/root \
        CCACHE_DIR=/ccache DEBIAN_FRONTEND=noninteractive WEFT_JOBS="${WEFT_JOBS:-}" "$@"
}

# inside [VARIABLE=VALUE...] COMMAND...
inside() (
    enter "$@"
)

# start LOG [VARIABLE=VALUE...] COMMAND...: inside, and in the background until stop_all.
start() {
    enter "${@:2}" >"$work/$1" 2>&1 </dev/null &
    started=($! "${started[@]}")
}

# stop_all [SIGNAL]
# shellcheck disable=SC2120  # Not every script names one.
stop_all() {
    local process
    for process in "${started[@]}"; do
        kill -s "${1:-TERM}" "$process" 2>/dev/null || true
        wait "$process" 2>/dev/null || true
    done
    started=()
}

# The last commit, as /weft.
clone_inside() {
    git -c safe.directory="$(git rev-parse --absolute-git-dir)" clone --quiet . "$root/weft"
}
