# shellcheck shell=bash disable=SC2034  # The lists are for ./dev, which sources this file.
# The Debian 12 packages that ./dev needs, and how it gets them.

program_packages=(
    g++ cmake ninja-build pkgconf ccache mold
    libcli11-dev libcurl4-openssl-dev libexpected-dev libfmt-dev libibumad-dev libmicrohttpd-dev
    libopensm-dev libspdlog-dev libsqlite3-dev libsystemd-dev libyaml-cpp-dev libzstd-dev nlohmann-json3-dev
    libgnutls28-dev libibverbs-dev libncurses-dev libsodium-dev
)
build_packages=("${program_packages[@]}" libbenchmark-dev libgmock-dev libgtest-dev libibmad-dev)
# Not opensm, prometheus or Slurm, which are only unpacked. The last line is what they need beyond the libraries above.
interop_packages=(
    curl graphviz ibsim-utils ibutils infiniband-diags jq libnss-wrapper libumad2sim0 mmdebstrap openssl
    python3-jsonschema tshark
    libhwloc15 libnuma1 libreadline8 libwrap0
)
browser_packages=(chromium fonts-dejavu-core libumad2sim0)
# What makes the Debian packages, and what checks them.
packaging_packages=(build-essential debhelper)
portable_packages=(binutils cmake ninja-build pkgconf ccache jq rpm)
package_check_packages=(lintian man-db openapi-specification python3-jsonschema yq)
systems_packages=(binutils ccache curl git jq mmdebstrap)
kernel_packages=(e2fsprogs mmdebstrap qemu-system-x86)
# These go into the virtual machine of scripts/guest, not on the host.
guest_packages=(
    apt systemd systemd-sysv udev kmod iproute2 linux-image-amd64 initramfs-tools
    ibverbs-providers ibverbs-utils libibumad3 perftest
)
# From version 22 on, clang-tidy passes over the system's headers, and takes a quarter of the time.
lint_packages=(clang-format-19 clang-tidy-22 jq shellcheck)
fuzz_packages=(clang-19 libclang-rt-19-dev llvm-19)

as_root() {
    if ((EUID == 0)); then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        echo "dev: there is no sudo here; run this as root, then try again: $*" >&2
        return 1
    fi
}

# install_missing PACKAGE...
install_missing() {
    if ! command -v dpkg-query >/dev/null; then
        echo "dev: this is not Debian, so install the counterparts of these yourself: $*" >&2
        return
    fi
    local package missing=()
    for package in "$@"; do
        [[ $(dpkg-query --show --showformat='${db:Status-Abbrev}' "$package" 2>/dev/null) == *[ih]i* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    echo "dev: installing ${missing[*]}" >&2
    # One unreachable source need not stop us: the installation says whether the lists were good enough.
    as_root apt-get update -qq || true
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}"
}

# Any Node.js from 18 on will do, and those from elsewhere conflict with Debian's npm.
provide_node_modules() {
    command -v npm >/dev/null || install_missing nodejs npm
    [[ web/node_modules/.package-lock.json -nt web/package-lock.json ]] ||
        npm --prefix web ci --ignore-scripts --no-audit --no-fund --loglevel=error
}

# provide_unpacked FOLDER PACKAGE PROGRAM...
# Installing Debian's opensm starts a subnet manager on every InfiniBand port, and its prometheus starts a server.
# So they are only unpacked, into FOLDER, where the tests look. Programs that the machine has are used as they are.
provide_unpacked() {
    local folder=$1 package=$2 program complete=true
    for program in "${@:3}"; do
        PATH=$folder/usr/sbin:$folder/usr/bin:$PATH:/usr/sbin command -v "$program" >/dev/null || complete=false
    done
    if $complete; then return; fi
    unpack "$folder" "$package"
}

# unpack FOLDER PACKAGE...
unpack() (
    echo "dev: unpacking ${*:2} into $1" >&2
    mkdir -p "$1"
    cd "$1" || exit
    apt-get download -qq "${@:2}" || { as_root apt-get update -qq && apt-get download -qq "${@:2}"; }
    for file in *.deb; do dpkg-deb --extract "$file" .; done
    rm ./*.deb
)

# provide_slurm FOLDER
# Installing it would start its daemons, and munge's.
provide_slurm() {
    [[ -d $1 ]] && return
    unpack "$1.new" slurmctld slurmd slurm-client slurm-wlm-basic-plugins
    # Debian's alternatives would give them these names, by which they tell what they are.
    local program
    for program in "$1.new"/usr/sbin/*-wlm; do mv "$program" "${program%-wlm}"; done
    mv "$1.new" "$1"
}

# provide_mstflint FOLDER
# Debian 12's mstreg cannot reach a device in band, so Debian 13's is unpacked, with its libraries.
provide_mstflint() {
    [[ -d $1 ]] && return
    echo "dev: unpacking Debian 13's mstflint into $1" >&2
    mkdir -p "$1.new"
    as_root mmdebstrap --quiet --variant=extract --include=mstflint trixie - </dev/null |
        tar --extract --directory "$1.new" ./usr
    mv "$1.new" "$1"
}
