# shellcheck shell=bash disable=SC2034  # The lists are for ./dev, which sources this file.
# The Debian 12 packages that ./dev needs, and how it gets them.

build_packages=(
    g++ cmake ninja-build pkgconf ccache mold
    libcli11-dev libcurl4-openssl-dev libexpected-dev libfmt-dev libibmad-dev libibumad-dev libmicrohttpd-dev
    libopensm-dev libspdlog-dev libsqlite3-dev libsystemd-dev libyaml-cpp-dev libzstd-dev nlohmann-json3-dev
    libibverbs-dev libncurses-dev libsodium-dev libbenchmark-dev libgmock-dev libgtest-dev
)
# Not opensm or prometheus: see provide_unpacked. libwrap0 is what they need beyond the libraries above.
interop_packages=(curl graphviz ibsim-utils ibutils infiniband-diags jq libumad2sim0 libwrap0 tshark)
# What makes the Debian packages, and what checks them.
packaging_packages=(build-essential debhelper)
package_check_packages=(lintian man-db openapi-specification python3-jsonschema yq)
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

# provide_unpacked FOLDER PACKAGE PROGRAM...
# Installing Debian's opensm starts a subnet manager on every InfiniBand port, and its prometheus starts a server.
# So they are only unpacked, into FOLDER, where the tests look. Programs that the machine has are used as they are.
provide_unpacked() {
    local folder=$1 package=$2 program complete=true
    for program in "${@:3}"; do
        PATH=$folder/usr/sbin:$folder/usr/bin:$PATH:/usr/sbin command -v "$program" >/dev/null || complete=false
    done
    if $complete; then return; fi
    echo "dev: unpacking $package into $folder" >&2
    mkdir -p "$folder"
    (
        cd "$folder" || exit
        apt-get download -qq "$package" || { as_root apt-get update -qq && apt-get download -qq "$package"; }
        dpkg-deb --extract "$package"_*.deb .
        rm "$package"_*.deb
    )
}
