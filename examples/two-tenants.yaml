# Two tenants that share storage, on the built-in fabric of `weftd --simulate`. `./dev demo` runs with it.
partitions:
  # Hosts can reach the subnet manager in this partition, but not each other.
  - name: default
    pkey: 0x7fff
    limited: [all]

  # Full members reach everyone in their partition. Limited ones reach only the full ones.
  - name: tenant-a
    pkey: 0x10
    full: ["gpu[001-016]"]
    limited: [storage01, storage02]

  - name: tenant-b
    pkey: 0x20
    full: ["gpu[017-032]"]
    limited: [storage01, storage02]
