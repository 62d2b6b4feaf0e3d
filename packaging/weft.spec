# `./dev package portable` builds this around the files that it has staged, and passes weft_version and weft_staged.

# The files are packed as they are, in a form that the rpm of EL 8 reads.
%global __os_install_post %{nil}
%global _build_id_links none
%global _binary_payload w6.gzdio

Name:           weft
Version:        %{weft_version}
Release:        1
Summary:        InfiniBand subnet manager and performance manager
# The others are those of the libraries that it carries: see /usr/share/doc/weft/licences.
License:        BSD-2-Clause and others

# The libraries in /usr/lib/weft are neither needed from the system nor offered to it.
AutoReqProv:    no
Requires:       libc.so.6(GLIBC_2.28)(64bit)
# By library, since OFED's packages of rdma-core need not have the distribution's names.
Requires:       libibumad.so.3(IBUMAD_1.1)(64bit), libibverbs.so.1(IBVERBS_1.11)(64bit)
Requires(post): systemd >= 239

%description
Weft brings an InfiniBand fabric up, keeps its partitions, answers its hosts,
and collects every port's counters into a history. It takes the place of
OpenSM and its perfmgr.

Installing it starts nothing: run "systemctl enable --now weft" for that.

%install
cp --archive "%{weft_staged}/." "%{buildroot}"
cd "%{buildroot}"
install -D -m 644 usr/share/weft/weft.yaml etc/weft/weft.yaml
# Only an example: its open fabric would replace the tenants of a fabric that has some.
install -D -m 644 usr/share/weft/partitions.yaml.example etc/weft/partitions.yaml.example

# Starting or restarting a subnet manager is the administrator's decision, so there is no preset.
%post
systemd-sysusers /usr/lib/sysusers.d/weft.conf
if [ -d /run/systemd/system ]; then
    systemctl daemon-reload
    udevadm control --reload && udevadm trigger --settle --subsystem-match=infiniband_mad || :
fi

%preun
if [ "$1" = 0 ] && [ -d /run/systemd/system ]; then
    systemctl stop weft.service 'weft@*.service' || :
    systemctl disable weft.service weft@.service || :
fi

%files
%defattr(-,root,root,-)
%dir /etc/weft
%config(noreplace) /etc/weft/weft.yaml
%config /etc/weft/partitions.yaml.example
/usr/bin/weftctl
/usr/bin/weft-sim
/usr/sbin/weftd
/usr/lib/weft
/usr/lib/systemd/system/weft*.service
/usr/lib/sysusers.d/weft.conf
/usr/lib/udev/rules.d/70-weft.rules
/usr/share/bash-completion/completions/weft*
/usr/share/weft
/usr/share/doc/weft
/usr/share/man/man?/weft*
