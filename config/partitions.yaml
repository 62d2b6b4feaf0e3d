# Who may talk to whom. Check an edit with `weftd --check`, and apply it with `weftctl reload`.
# A file with any error, or in conflict with a change made through weftctl, is refused whole. The policy in force stays.
# Files named partitions.d/*.yaml beside this one add more partitions.
#
# Two ports can talk if they share a partition and at least one of them is a full member of it.

partitions:
  # One open fabric: every port reaches every other.
  # To keep tenants apart, change `full` to `limited` here, or they will still meet in this partition.
  # The manager's own port is always a full member of it.
  - name: default
    pkey: 0x7fff
    full: [all]
    ipoib: true

  # A member is a port GUID (as ibstat prints it), a host name, a list of host names as Slurm writes them,
  # or one of the keywords all, hosts, switches, routers and self. Inside [ ], a list of names needs quotes.
  #
  # - name: tenant-a
  #   pkey: 0x0010                        # 0x0001 to 0x7fff, and no two alike
  #   full: [0x0002c90300000021, "gpu[001-064]"]
  #   limited: [storage01]                # reaches the full members only
  #   both: []                            # holds the full and the limited key
  #   except: [gpu013]                    # never members, whatever else selects them
  #   index0: true                        # this key sits at index 0 of its members' tables
  #   ipoib: {mtu: 4096, rate: 100Gb/s}   # or true, for 2048 and 10Gb/s
  #   service_level: 1                    # 0 to 15
  #   bandwidth: 40%                      # all partitions add up to at most 100%
  #
  # - name: tenant-b
  #   pkey: 0x0011
  #   full: gpu[065-128]
  #   limited: storage01
