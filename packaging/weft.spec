# `./dev package rpm` builds this, and passes weft_version. The names of the dependencies are Fedora's.
Name:           weft
Version:        %{weft_version}
Release:        1%{?dist}
Summary:        InfiniBand subnet manager and performance manager
License:        BSD-2-Clause
Source0:        weft-%{version}.tar.gz

BuildRequires:  cmake >= 3.25, gcc-c++ >= 12, ninja-build, pkgconf
BuildRequires:  cli11-devel, expected-devel, fmt-devel, json-devel, libcurl-devel, libmicrohttpd-devel
BuildRequires:  libsodium-devel, libzstd-devel, ncurses-devel, opensm-devel, rdma-core-devel, spdlog-devel
BuildRequires:  sqlite-devel, systemd-devel, yaml-cpp-devel
Requires(post): systemd
Recommends:     rdma-core

%description
Weft brings an InfiniBand fabric up, keeps its partitions, answers its hosts,
and collects every port's counters into a history. It takes the place of
OpenSM and its perfmgr.

Installing it starts nothing: run "systemctl enable --now weft" for that.

%prep
%setup -q

%build
CXXFLAGS="%{optflags}" cmake -S . -B build -G Ninja -DCMAKE_INSTALL_PREFIX=%{_prefix} -DWEFT_TESTS=OFF \
    -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 ${WEFT_CMAKE_FLAGS:-}
cmake --build build --parallel %{_smp_build_ncpus}

%install
DESTDIR=%{buildroot} cmake --install build
install -D -m 644 config/weft.yaml %{buildroot}%{_sysconfdir}/weft/weft.yaml
# Only an example: its open fabric would replace the tenants of a fabric that has some.
install -D -m 644 config/partitions.yaml %{buildroot}%{_sysconfdir}/weft/partitions.yaml.example

# Starting or restarting a subnet manager is the administrator's decision, so there is no preset.
%post
systemd-sysusers weft.conf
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
%license LICENSE
%dir %{_sysconfdir}/weft
%config(noreplace) %{_sysconfdir}/weft/weft.yaml
%config %{_sysconfdir}/weft/partitions.yaml.example
%{_bindir}/weftctl
%{_bindir}/weft-sim
%{_prefix}/sbin/weftd
%{_prefix}/lib/systemd/system/weft*.service
%{_prefix}/lib/sysusers.d/weft.conf
%{_prefix}/lib/udev/rules.d/70-weft.rules
%{_datadir}/bash-completion/completions/weft*
%{_datadir}/weft
%doc %{_datadir}/doc/weft
%{_mandir}/man?/weft*
