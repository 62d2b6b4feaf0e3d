---
partitions:
  - &a {name: a, pkey: 1, full: &nodes [n1, [n2]], ipoib: yes}
  - <<: *a
    name: 'b'
    pkey: !!str 2
    limited: *nodes
    both: >-
      n3
