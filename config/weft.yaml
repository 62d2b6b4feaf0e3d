# Weft's settings, each shown with its default. To change one, remove the # before it.
# Check an edit with `weftd --check`, and apply it with `weftctl reload`.

port:
  # The local device, such as mlx5_0. Empty: the first with an InfiniBand port that is up.
  # Values: a name, or empty. A change needs a restart.
  #device: ""

  # The port of that device. 0: the first that is up.
  # Values: 0 to 254. A change needs a restart.
  #number: 0

sm:
  # The priority that Weft shows to other subnet managers in SMInfo.
  # Values: 0 to 15.
  #priority: 0

  # The upper half of every port's GID.
  # Values: 64 bits, in hexadecimal or as in IPv6.
  #subnet_prefix: 0xfe80000000000000

  # How often switches are asked for changes that no trap reported.
  # Values: 100ms to 1d.
  #poll_interval: 5s

  # How long the background check takes to read every P_Key table back once.
  # Values: 1s to 1d.
  #verify_interval: 10m

  # The most SMPs in flight at once. The window shrinks on loss and grows back.
  # Values: 1 to 1024.
  #smp_window: 16

  # The most SMPs in flight to one switch and the hosts on it.
  # Values: 1 to 64.
  #smp_window_per_switch: 2

  # How long to wait for the answer to an SMP.
  # Values: 1ms to 1m.
  #smp_timeout: 200ms

  # How many more times an unanswered SMP is sent.
  # Values: 0 to 100.
  #smp_retries: 3

names:
  # A node-name map, as infiniband-diags reads it. Its names come before those that nodes report.
  # Values: a path, or empty.
  #map_file: ""

counters:
  # Whether port counters are collected.
  # Values: true or false.
  #enabled: true

  # The time from one image of the counters to the next.
  # Values: 100ms to 1d.
  #interval: 10s

  # How many of the latest images stay in memory.
  # Values: 2 to 100000.
  #images: 10

  # How many images may be frozen at once.
  # Values: 0 to 10000.
  #frozen_images: 5

  # How long a freeze lasts unless it is renewed.
  # Values: 100ms to 30d.
  #freeze_lease: 1m

admin:
  # The group that may read through the socket, besides root and the daemon's user.
  # Values: a name, or empty. A change needs a restart.
  #read_group: weft

  # The group that may also make changes, besides root and the daemon's user.
  # Values: a name, or empty. A change needs a restart.
  #change_group: ""

log:
  # The least severe messages that are logged.
  # Values: debug, info, warning, error.
  #level: info
