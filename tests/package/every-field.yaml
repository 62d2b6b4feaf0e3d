partitions:
  - name: tenant-a
    pkey: 0x10
    full: [0x0002c90300000021, "gpu[001-064]"]
    limited: storage01
    both: []
    in_order: [full: login01, limited: gpu001]
    except: [gpu013]
    exclusive: true
    index0: true
    ipoib: {mtu: 4096, rate: 100Gb/s, q_key: 0x0b1b, traffic_class: 8, flow_label: 1, scope: [2, 5]}
    service_level: 1
    bandwidth: 40%
    multicast:
      - {mgid: "ff12::1", service_level: 2, scope: 2}
    labels: {owner: physics}
qos:
  rules:
    - {service_id: 0x010603db, pkey: [0x10], qos_class: 8-15, source: [hosts], destination: partition 0x10,
       service_level: 3, mtu: 2048, rate: 100Gb/s, packet_life: 16}
