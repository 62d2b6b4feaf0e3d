#!/usr/bin/env bash
# The archive and the RPM of `./dev package portable` do the main job on Debian 11 and 13.
set -euo pipefail
source tests/systems/roots.sh

archive=$(echo build/packages/weft-*.tar.gz)
package=$(echo build/packages/weft-*.rpm)

# newest_version PREFIX: among the symbols that the unpacked archive needs.
newest_version() {
    objdump --private-headers "$work"/tree/{bin,sbin,lib/weft}/* |
        grep --only-matching --perl-regexp " $1_\K[0-9.]+$" | sort --version-sort | tail --lines=1
}

at_most() {
    printf '%s\n' "$1" "$2" | sort --check=quiet --version-sort || failed "$1 is past $2"
}

# is_self_contained PREFIX
is_self_contained() {
    local program found
    for program in "$1"/{bin/weftctl,bin/weft-sim,sbin/weftd}; do
        found=$(inside ldd -r "$program" 2>&1)
        # libnl is rdma-core's own business.
        equal "$(grep --invert-match --extended-regexp \
            '/lib/weft/|linux-vdso|ld-linux|\slib(c|dl|m|pthread|resolv|rt|ibumad|ibverbs|nl-3|nl-route-3)\.so' \
            <<<"$found" || true)" ''
    done
}

# does_main_job PREFIX: weftd reaches weft-sim through the system's libibumad.
does_main_job() {
    local weftctl=(inside "$1/bin/weftctl") socket=IBSIM_SOCKNAME=weft-systems-$$ address token
    rm -rf "$root"/{var/lib/weft,srv/*}
    printf '%s\n' 'Hca 1 "'{h0,h1,h2}'"' 'Switch 8 "s0"' '[1] "h0"[1]' '[2] "h1"[1]' '[3] "h2"[1]' >"$root/srv/topology"
    start weft-sim.log "$socket" "$1/bin/weft-sim" /srv/topology
    eventually grep ready "$work/weft-sim.log"
    start weftd.log "$socket" env --chdir=/tmp \
        LD_PRELOAD="$(inside dpkg --listfiles libumad2sim0 | grep 'libumad2sim.so$')" \
        "$1/sbin/weftd" --set api.listen=127.0.0.1:0 --set counters.interval=1s
    eventually "${weftctl[@]}" status
    says '"state":"master","healthy":true' "${weftctl[@]}" --json status

    says 'The hardware has it' "${weftctl[@]}" partition create tenant-a --full h1
    refuses 'CANNOT talk' "${weftctl[@]}" explain h1 h2
    says 'The hardware has it' "${weftctl[@]}" partition add tenant-a h2 --full
    says ' can talk' "${weftctl[@]}" explain h1 h2
    eventually "${weftctl[@]}" image --image -1
    says xmit_bytes "${weftctl[@]}" --json counters h1
    says 's0' inside TERM=xterm script --quiet --return --command "stty rows 40 cols 120; $1/bin/weftctl top" \
        /dev/null < <(sleep 2 && printf '\n' && sleep 1 && printf q)

    address=$(grep --only-matching --max-count=1 'https://[0-9.:]*' "$work/weftd.log")
    token=$("${weftctl[@]}" token create look --role read 2>/dev/null)
    local get=(curl --silent --show-error --fail --noproxy '*' --cacert "$root/var/lib/weft/api-certificate.pem")
    says main.js "${get[@]}" "$address/"
    "${get[@]}" "$address/main.js" | cmp - web/dist/main.js
    says tenant-a "${get[@]}" --header "Authorization: Bearer $token" "$address/v1/partitions"

    # weftctl trusts what the system trusts.
    rm -f "$root/etc/ssl/certs/ca-certificates.crt"
    refuses 'cannot trust' "${weftctl[@]}" --url "$address" --token "$token" partition list
    install -D "$root/var/lib/weft/api-certificate.pem" "$root/etc/ssl/certs/ca-certificates.crt"
    says tenant-a "${weftctl[@]}" --url "$address" --token "$token" partition list
    stop_all
}

scenario "No symbol is past glibc 2.28 or rdma-core 32"
mkdir "$work/tree"
tar --extract --file "$archive" --directory "$work/tree" --strip-components=1
at_most "$(newest_version GLIBC)" 2.28
at_most "$(newest_version IBUMAD)" 1.1
at_most "$(newest_version IBVERBS)" 1.11

scenario "No program or library looks for anything in the folder where it was built"
equal "$(grep --files-with-matches --fixed-strings "$PWD/build" "$work"/tree/{bin,sbin,lib/weft}/* || true)" ''

for release in bullseye trixie; do
    scenario "$release: the archive runs wherever it is unpacked"
    new_root "$release" libibumad3 libibverbs1 libumad2sim0
    cp --archive "$work/tree" "$root/opt/any-name"
    is_self_contained /opt/any-name
    does_main_job /opt/any-name

    scenario "$release: the RPM installs, runs and goes"
    inside sh -c 'apt-get update && apt-get install --yes --no-install-recommends rpm systemd' >"$work/log" 2>&1 ||
        failed "$(tail "$work/log")"
    cp "$package" "$root/weft.rpm"
    # Here rpm knows nothing of what is installed.
    inside rpm --install --nodeps /weft.rpm
    says weftd inside id weftd
    equal "$(inside rpm --verify --nodeps weft)" ''
    is_self_contained /usr
    does_main_job /usr
    equal "$(inside find /var/lib/weft ! -user weftd)" ''
    inside rpm --erase weft
    [[ ! -e $root/usr/lib/weft && -e $root/var/lib/weft/state.db ]]
done
