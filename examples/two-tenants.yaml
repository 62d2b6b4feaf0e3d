# Two tenants that share storage, on the built-in fabric of `weftd --simulate`. `./dev demo` runs with it.
partitions:
  # Hosts can reach the subnet manager in this partition, but not each other.
  - name: default
    pkey: 0x7fff
    limited: [all]

  # Full members reach everyone in their partition. Limited ones reach only the full ones.
  - name: tenant-a
    pkey: 0x10
    ipoib: true
    full: [  # gpu001 to gpu016
      0x0002c90300000021, 0x0002c90300000031, 0x0002c90300000041, 0x0002c90300000051,
      0x0002c90300000061, 0x0002c90300000071, 0x0002c90300000081, 0x0002c90300000091,
      0x0002c903000000a1, 0x0002c903000000b1, 0x0002c903000000c1, 0x0002c903000000d1,
      0x0002c903000000e1, 0x0002c903000000f1, 0x0002c90300000101, 0x0002c90300000111]
    limited: [0x0002c90300000221, 0x0002c90300000231]  # storage01, storage02

  - name: tenant-b
    pkey: 0x20
    ipoib: true
    full: [  # gpu017 to gpu032
      0x0002c90300000121, 0x0002c90300000131, 0x0002c90300000141, 0x0002c90300000151,
      0x0002c90300000161, 0x0002c90300000171, 0x0002c90300000181, 0x0002c90300000191,
      0x0002c903000001a1, 0x0002c903000001b1, 0x0002c903000001c1, 0x0002c903000001d1,
      0x0002c903000001e1, 0x0002c903000001f1, 0x0002c90300000201, 0x0002c90300000211]
    limited: [0x0002c90300000221, 0x0002c90300000231]  # storage01, storage02
