#!/usr/bin/env bash
# The life of the package on a clean Debian, under systemd. installed.sh runs it in the virtual machine.
set -euo pipefail
# shellcheck source=tests/package/checks.sh
source package/checks.sh
trap '(($? == 0)) || journalctl --no-pager --lines=40 --unit="weft*"' EXIT

as() {
    setpriv --reuid="$1" --regid="$1" --init-groups "${@:2}"
}

main_process() {
    systemctl show --value --property=MainPID weft
}

runs_anew() {
    [[ $(main_process) != "$1" ]] && systemctl is-active weft
}

write_policy() {
    printf 'partitions:\n  - {name: tenant-a, pkey: 0x10, %s}\n' "$1" >/etc/weft/partitions.yaml
}

scenario "It installs, and starts nothing"
dpkg --install packages/*.deb >/dev/null
refuses '^inactive$' systemctl is-active weft
refuses '^disabled$' systemctl is-enabled weft
equal "$(stat --format='%G %a' /dev/infiniband/umad0)" 'weftd 660'
equal "$(systemd-analyze verify --man=no weft.service weft@mlx5_0-1.service 2>&1)" ''
says 'Overall exposure' systemd-analyze security --threshold=25 weft.service
says 'Overall exposure' systemd-analyze security --threshold=25 weft@mlx5_0-1.service
systemd-analyze security weft.service | tail --lines=1

scenario "With only an Ethernet port, the start fails and says why"
refuses 'failed' systemctl start weft
systemctl stop weft
says 'rxe0 port 1 is Ethernet' journalctl --unit=weft

scenario "The sandbox opens InfiniBand devices, and no others"
mknod --mode=666 /dev/open-to-all c 4 63 # a terminal
mkdir /run/systemd/system/weft.service.d
cat >/run/systemd/system/weft.service.d/devices.conf <<'UNIT'
[Service]
ExecStartPre=sh -c "true <>/dev/infiniband/umad0 && ! true <>/dev/open-to-all && echo only InfiniBand"
ExecStart=
ExecStart=sh -c "exit 3"
UNIT
systemctl daemon-reload
refuses 'failed' systemctl start weft
eventually journalctl --quiet --unit=weft --grep='^only InfiniBand$'

scenario "A start that finds the port taken is not tried again"
equal "$(systemctl show --value --property=SubState weft)" failed
rm -r /run/systemd/system/weft.service.d

scenario "The start returns once the fabric is up"
for unit in weft weft@; do
    mkdir "/etc/systemd/system/$unit.service.d"
    printf '[Service]\nEnvironment=WEFTD_FLAGS=--simulate\nWatchdogSec=15s\n' >"/etc/systemd/system/$unit.service.d/test.conf"
done
systemctl daemon-reload
groupadd operators
sed -i 's/#change_group: .*/change_group: operators/; s/#interval: 10s/interval: 2s/; s/#fine_interval: 30s/fine_interval: 2s/' /etc/weft/weft.yaml
echo "shared_secret: $(head -c 24 /dev/urandom | base64)" | install -m 640 -g weftd /dev/stdin /etc/weft/secrets.yaml
systemctl start weft
says '"state":"master","healthy":true' weftctl --json status
says 'Status: "master' systemctl status weft
equal "$(stat --format=%U "/proc/$(main_process)")" weftd

scenario "An edit and a reload change a partition"
write_policy 'full: ["gpu[001-002]"]'
systemctl reload weft
says ' can talk' weftctl explain gpu001 gpu002
refuses 'CANNOT talk' weftctl explain gpu001 gpu003

scenario "A broken edit fails the reload, and changes nothing"
in_force=$(weftctl partition export)
write_policy 'ful: [all]'
refuses 'failed' systemctl reload weft
says 'partitions.yaml:2:.*did you mean "full"' journalctl --unit=weft
equal "$(weftctl partition export)" "$in_force"
write_policy 'full: ["gpu[001-002]"]'
systemctl reload weft

scenario "Groups decide who may read and who may change"
useradd --user-group --groups weft reader
useradd --user-group --groups operators changer
useradd --user-group stranger
says tenant-a as reader weftctl partition list
refuses permission_denied as reader weftctl --json partition add tenant-a gpu003
refuses 'Permission denied' as reader cat /etc/weft/secrets.yaml
refuses permission_denied as stranger weftctl --json status
refuses permission_denied as stranger weftctl --json partition add tenant-a gpu003
says 'The hardware has it' as changer weftctl partition add tenant-a gpu003 --full

scenario "The journal finds an event by its fields"
weftctl link disable gpu020 >/dev/null
weftctl link enable gpu020 >/dev/null
eventually journalctl --quiet --grep=gpu020 WEFT_EVENT=link_down WEFT_GUID=0x0002c90300000151
says ' WEFT_LID=[0-9]+$' journalctl --output=verbose WEFT_GUID=0x0002c90300000151

scenario "After kill -9 it comes back, with its history"
eventually weftctl image --image -3
moment=$(weftctl --json image --image -2 | grep --only-matching --perl-regexp '"image_start":"\K[^"]+' | head --lines=1)
killed=$(main_process)
kill -KILL "$killed"
eventually runs_anew "$killed"
says xmit_bytes weftctl --json counters gpu001 --image "$moment"

scenario "A stuck loop trips the watchdog"
stuck=$(main_process)
kill -STOP "$stuck"
eventually journalctl --quiet --unit=weft --grep='Watchdog timeout'
kill -CONT "$stuck" 2>/dev/null || true
eventually runs_anew "$stuck"

scenario "A run by hand as root leaves nothing that the service cannot open"
systemctl stop weft
weftd --simulate --set api.listen=127.0.0.1:0 2>/dev/null &
by_hand=$!
eventually weftctl partition list
kill -KILL "$by_hand"
wait "$by_hand" || true
equal "$(find /var/lib/weft /run/weft ! -user weftd)" ''
systemctl start weft

scenario "An instance has its own socket and state, and the files that it lacks from /etc/weft"
mkdir /etc/weft/mlx5_1-1
echo 'sm: {priority: 7}' >/etc/weft/mlx5_1-1/weft.yaml
systemctl start weft@mlx5_1-1
systemctl reload weft@mlx5_1-1
says '"priority":7' weftctl --socket /run/weft-mlx5_1-1/admin.sock --json status
says ' can talk' weftctl --socket /run/weft-mlx5_1-1/admin.sock explain gpu001 gpu002
refuses 'CANNOT talk' weftctl --socket /run/weft-mlx5_1-1/admin.sock explain gpu001 gpu003

scenario "An upgrade leaves the manager running"
running=$(main_process)
dpkg --install packages/weft_*.deb >/dev/null
equal "$(main_process)" "$running"

scenario "Removal stops every manager, and a new installation finds the settings and the state"
dpkg --remove weft >/dev/null
refuses '^inactive$' systemctl is-active weft
refuses '^inactive$' systemctl is-active weft@mlx5_1-1
dpkg --install packages/weft_*.deb >/dev/null
refuses '^inactive$' systemctl is-active weft
systemctl start weft
says ' can talk' as changer weftctl explain gpu001 gpu003
says xmit_bytes weftctl --json counters gpu001 --image "$moment"
