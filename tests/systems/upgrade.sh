#!/usr/bin/env bash
# The package of `./dev package` upgrades an installed 0.1.0, and nothing is lost.
set -euo pipefail
source tests/systems/roots.sh

old_commit=85553bd
old_packages=$PWD/build/packages-$old_commit

build_old_package() {
    mkdir "$work/old"
    git -c safe.directory="$PWD" archive "$old_commit" | tar --extract --directory "$work/old"
    WEFT_CMAKE_FLAGS='-DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG=-O0' "$work/old/dev" package
    cp --recursive "$work/old/build/packages" "$old_packages"
}

install_package() {
    cp "$1" "$root/weft.deb"
    inside sh -c 'apt-get update && apt-get install --yes --no-install-recommends \
        --option Dpkg::Options::=--force-confold /weft.deb' >"$work/log" 2>&1 || failed "$(tail "$work/log")"
}

weftctl() {
    inside weftctl "$@"
}

# lay_cables HOST...: each has a GUID and a port that follow from its number.
lay_cables() {
    local host
    {
        for host in "$@"; do printf 'caguid=0x%x\nHca 1 "%s"\n\n' $((0x100 + 2 * ${host#h})) "$host"; done
        echo 'Switch 8 "s0"'
        for host in "$@"; do echo "[${host#h}] \"$host\"[1]"; done
    } >"$root/srv/topology"
}

# As systemd would. The simulated ports start blank, so all that they get comes from the files and the state.
start_service() {
    inside install --directory --owner=weftd --group=weftd /run/weft /var/lib/weft
    start weftd.log setpriv --reuid=weftd --regid=weftd --init-groups weftd --simulate /srv/topology \
        --state-dir /var/lib/weft
    eventually weftctl status
}

lids() {
    weftctl --json nodes | jq --compact-output '[.. | objects | select(.lid) | {guid, lid}] | sort'
}

past_counters() {
    weftctl --json counters h2 --image "$1" | jq --compact-output '[.. | .xmit_bytes? | values]'
}

[[ -d $old_packages ]] || build_old_package
new_root bookworm systemd

scenario "0.1.0 gets edited files, LIDs that are not in order, changes through the API and a history"
install_package "$old_packages"/weft_*.deb
says 0.1.0 inside weftd --version
sed -i 's/#interval: 10s/interval: 1s/; s/#fine_interval: 30s/fine_interval: 2s/; s/#priority: .*/priority: 7/' \
    "$root/etc/weft/weft.yaml"
printf 'partitions:\n  - {name: from-file, pkey: 0x10, full: [h2]}\n' >"$root/etc/weft/partitions.yaml"
lay_cables h1 h4 h5
start_service
stop_all
lay_cables h1 h2 h3 h4 h5
start_service
weftctl partition add from-file h3 --full >/dev/null
weftctl partition create from-api --pkey 0x20 --full h4 --full h5 >/dev/null
eventually weftctl image --image -8
moment=$(weftctl --json image --image -6 | jq --raw-output 'first(.. | .image_start? | values)')
stop_all
start_service
old_lids=$(lids)
old_counters=$(past_counters "$moment")
old_files=$(cat "$root"/etc/weft/{weft,partitions}.yaml)
[[ $old_lids == *'"lid":6'* && $old_counters == '['[0-9]* ]] || failed "there is nothing to compare"

has_it_all() {
    says '"priority":7' weftctl --json status
    says ' can talk' weftctl explain h2 h3
    says ' can talk' weftctl explain h4 h5
    refuses 'CANNOT talk' weftctl explain h3 h4
    equal "$(lids)" "$old_lids"
    equal "$(past_counters "$moment")" "$old_counters"
    equal "$(cat "$root"/etc/weft/{weft,partitions}.yaml)" "$old_files"
}
has_it_all

scenario "The new version has it all"
install_package build/packages/weft_*.deb
stop_all
says "$(dpkg-deb --field build/packages/weft_*.deb Version)" inside weftd --version
start_service
has_it_all

scenario "So it has after a run as root that ends badly"
stop_all
rm -r "$root/run/weft"
start weftd.log weftd --simulate /srv/topology --state-dir /var/lib/weft --set api.listen=127.0.0.1:0
eventually weftctl status
stop_all KILL
equal "$(inside find /var/lib/weft /run/weft ! -user weftd)" ''
start_service
has_it_all
