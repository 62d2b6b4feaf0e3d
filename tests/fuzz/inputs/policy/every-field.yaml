partitions:
  - name: tenant-a
    pkey: 0x10
    full: [0x0002c90300000021, "gpu[01-04]"]
    limited: [storage01]
    both: self
    in_order: [full: hosts, limited: gpu01]
    except: [gpu03]
    index0: true
    ipoib: {mtu: 4096, rate: 100Gb/s, q_key: 0xb1b, scope: [2, 5]}
    service_level: 1
    bandwidth: 40%
    multicast: [{mgid: "ff12::1", traffic_class: 1, flow_label: 2, service_level: 3}]
