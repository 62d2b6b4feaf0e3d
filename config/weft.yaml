# Weft's settings, each shown with its default. To change one, remove the # before it.
# Check an edit with `weftd --check`, and apply it with `weftctl reload`.
#
# Groups of ports for `weftctl group` and `weftctl focus`, by host list, name pattern or GUID:
#   groups:
#     storage: ["oss[01-16]", "mds*", 0x0002c90300000021]

port:
  # A device (mlx5_0), its port (mlx5_0/1) or a port GUID. Empty: the first InfiniBand port that is up.
  # Values: a name, or empty. A change needs a restart.
  #device: ""

  # The port of that device. 0: the first that is up.
  # Values: 0 to 254. A change needs a restart.
  #number: 0

sm:
  # Of the managers on a fabric, the one with the highest is master, and then the lowest GUID.
  # Values: 0 to 15.
  #priority: 0

  # Whether a running master makes way for a manager that outranks it. False on either one prevents that.
  # Values: true or false.
  #fail_back: true

  # The GUIDs of the ports that may run a subnet manager. Empty: any.
  # Values: a list of GUIDs.
  #managers: ""

  # How long a standby waits for a Weft master that is still there but does not answer.
  # Values: 1s to 1h.
  #master_timeout: 5s

  # The same for a master that is not Weft.
  # Values: 1s to 1h.
  #foreign_master_timeout: 30s

  # The upper half of every port's GID.
  # Values: 64 bits, in hexadecimal or as in IPv6.
  #subnet_prefix: 0xfe80000000000000

  # Each port of a host or router gets 2 to this power LIDs, each with a route of its own.
  # Values: 0 to 7.
  #lmc: 0

  # How fast a link's losses are forgiven. One that flaps is kept out of the routes for 1 to 6 of these.
  # Values: 1s to 1d.
  #flap_half_life: 5m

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

sa:
  # The most multicast groups that one port may be in, in each partition.
  # Values: 1 to 100000.
  #groups_per_port: 256

  # The most services that one port may register.
  # Values: 0 to 100000.
  #services_per_port: 128

  # The most subscriptions to notices that one port may hold.
  # Values: 0 to 1000.
  #subscriptions_per_port: 32

  # The most requests a second that one port is answered. A table counts as one for each record.
  # Values: 10 to 10000000.
  #requests_per_second: 100000

  # The highest rate that a path states, for drivers that know no newer rate codes. Empty: no limit.
  # Values: a link's rate, or empty.
  #max_rate: ""

protection:
  # Whether ports get M_Keys. auto: with tenants, unless sm.managers lists one without the secret.
  # Values: auto, true or false.
  #m_keys: auto

  # 1: ports hide their M_Keys. 0: they show them to anyone, which guards against accidents only.
  # Values: 0 or 1.
  #m_key_level: 1

  # How long after a wrong M_Key a port waits for its manager before it shows its key. 0s: for ever.
  # Values: 0s to 18h.
  #m_key_lease: 5m

congestion_control:
  # Whether the master gives devices the settings below, and gathers their logs. Never on ibsim.
  # Values: true or false.
  #enabled: false

  # How soon a switch marks packets as a queue fills. 0: never; 15: at once.
  # Values: 0 to 15.
  #threshold: 15

  # The smallest packet that is marked, in units of 64 bytes.
  # Values: 0 to 255.
  #packet_size: 8

  # How many packets pass unmarked between two marked ones, on average.
  # Values: 0 to 65535.
  #marking_rate: 1

  # The ports of each switch that mark also when they only lack credits. hosts: those that face one.
  # Values: none, all, hosts, or ports such as 1-20.
  #victim_ports: hosts

  # The ports of each switch that hold credits back from senders that ignore the marks.
  # Values: none, all, hosts, or ports such as 1-20.
  #starvation_ports: none

  # How soon those ports do so. 0: never.
  # Values: 0 to 15.
  #starvation_threshold: 0

  # How long they hold each credit back.
  # Values: shift:multiplier.
  #starvation_delay: 0:0

  # What a host slows down when a mark comes back.
  # Values: queue_pair, service_level.
  #throttle: queue_pair

  # The service levels on which hosts slow down.
  # Values: none, all, or levels such as 0-3.
  #service_levels: all

  # How many steps down the table each mark moves a flow.
  # Values: 0 to 255, once or for each of 16 levels.
  #ccti_increase: 1

  # The time after which a flow moves one step back, in units of 1.024 microseconds.
  # Values: 0 to 65535, once or for each of 16 levels.
  #ccti_timer: 150

  # The step beyond which a flow does not move back.
  # Values: 0 to 255, once or for each of 16 levels.
  #ccti_min: 0

  # The step at which a host writes a flow into its log.
  # Values: 0 to 255, once or for each of 16 levels.
  #trigger_threshold: 2

  # The pause after each packet at each step. Empty: 128 steps of a quarter of a packet's time.
  # Values: a list of shift:multiplier, or empty.
  #table: ""

  # How often the switches' logs are read.
  # Values: 100ms to 1h.
  #log_interval: 10s

  # How many ports a block of SwitchPortCongestionSetting has: 32 on devices of IBA 1.2.1.
  # Values: 48 or 32.
  #ports_per_block: 48

names:
  # A node-name map, as infiniband-diags reads it. Its names come before those that nodes report.
  # Values: a path, or empty.
  #map_file: ""

topology:
  # A saved topology that the fabric is to match. Empty: Weft expects the fabric that it has run.
  # Values: a path, or empty.
  #plan_file: ""

links:
  # Whether routes avoid the bad and the flapping cables between switches. False: they are only reported.
  # Values: true or false.
  #auto_drain: true

  # The BER above which a cable is bad. At ten times as many, it is judged within a minute.
  # Values: 1e-16 to 1e-6.
  #error_rate: 1e-12

  # How long a bad cable must be clean before it is used again. Each relapse makes it four times as long.
  # Values: 1s to 7d.
  #clean_period: 30m

  # The share of its uplinks' capacity, and of its downlinks', that automatic drains leave each switch.
  # Values: 1 to 100.
  #keep_percent: 50

  # The most cables between switches that are drained automatically at once, but 4 on a small fabric.
  # Values: 1 to 100.
  #most_drained_percent: 5

  # Whether NVIDIA devices are asked for their firmware, bit error rates, modules and reasons for lost links.
  # Values: true or false.
  #read_modules: true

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

  # Whether narrow hardware counters are cleared before they fill even with --observe.
  # Values: true or false.
  #clear_when_observing: false

weights:
  # Integrity points for each symbol error in ten seconds.
  # Values: 0 to 1000000.
  #symbol_errors: 10

  # Integrity points for each retraining of the link in ten seconds.
  # Values: 0 to 1000000.
  #link_error_recoveries: 100

  # Integrity points for each loss of the link in ten seconds.
  # Values: 0 to 1000000.
  #link_downs: 25

  # Integrity points for each damaged packet in ten seconds.
  # Values: 0 to 1000000.
  #rcv_errors: 100

  # Integrity points for each burst of physical errors in ten seconds.
  # Values: 0 to 1000000.
  #local_link_integrity_errors: 100

  # Integrity points for each overrun of the far end's buffer in ten seconds.
  # Values: 0 to 1000000.
  #excessive_buffer_overruns: 100

  # Integrity points for each lane that both ends have enabled and the link does not use.
  # Values: 0 to 1000000.
  #lanes_down: 100

  # Congestion points for each percent of the sending time that is spent waiting.
  # Values: 0 to 1000000.
  #stalled_percent: 100

  # Congestion points for each percent of the time that congestion control finds the port congested.
  # Values: 0 to 1000000.
  #congested_percent: 250

  # Congestion points for each percent of packets that arrive with a congestion mark.
  # Values: 0 to 1000000.
  #marked_percent: 50

  # Congestion points for each discarded packet in ten seconds.
  # Values: 0 to 1000000.
  #xmit_discards: 100

  # SMA congestion points for each dropped management packet in ten seconds.
  # Values: 0 to 1000000.
  #vl15_dropped: 100

thresholds:
  # The integrity score from which a port is in trouble. 0: never.
  # Values: 0 to 1000000000.
  #integrity: 100

  # The congestion score from which a port is in trouble. 0: never.
  # Values: 0 to 1000000000.
  #congestion: 100

  # The SMA congestion score from which a port is in trouble. 0: never.
  # Values: 0 to 1000000000.
  #sma_congestion: 100

  # The security score from which a port is in trouble. 0: never.
  # Values: 0 to 1000000000.
  #security: 10

  # The routing score from which a port is in trouble. 0: never.
  # Values: 0 to 1000000000.
  #routing: 100

history:
  # Whether images of the counters are kept on disk.
  # Values: true or false. A change needs a restart.
  #enabled: true

  # The time that one fine image on disk covers.
  # Values: 100ms to 1h.
  #fine_interval: 30s

  # How long fine images are kept.
  # Values: 1m to 30d.
  #fine_keep: 1d

  # The time that one coarse image covers.
  # Values: 1s to 1d.
  #coarse_interval: 5m

  # How long coarse images are kept.
  # Values: 1m to 3650d.
  #coarse_keep: 30d

  # The most that the history takes on disk. Beyond it, the oldest images go early.
  # Values: a size from 1MiB.
  #max_size: 24GiB

  # The history stops growing when the disk has less than this free.
  # Values: a size from 0B.
  #reserve: 256MiB

admin:
  # The group that may read through the socket, besides root and the daemon's user.
  # Values: a name, or empty. A change needs a restart.
  #read_group: weft

  # The group that may also make changes, besides root and the daemon's user.
  # Values: a name, or empty. A change needs a restart.
  #change_group: ""

api:
  # Where the API is served over HTTPS, to those with a token, such as 0.0.0.0:9443. Empty: nowhere.
  # Values: an address and a port, or empty. A change needs a restart.
  #listen: ""

  # The listener's certificate and its chain, in PEM. Empty: Weft makes its own.
  # Values: a path, or empty.
  #certificate_file: ""

  # That certificate's private key, in PEM. Empty: it is in the certificate's file.
  # Values: a path, or empty.
  #key_file: ""

  # The authorities that sign clients' certificates, in PEM. Empty: none is taken.
  # Values: a path, or empty.
  #client_ca_file: ""

metrics:
  # Where anyone may read the Prometheus metrics over TCP, such as 127.0.0.1:9315. Empty: nowhere.
  # Values: an address and a port, or empty. A change needs a restart.
  #listen: ""

log:
  # The least severe messages that are logged.
  # Values: debug, info, warning, error.
  #level: info
