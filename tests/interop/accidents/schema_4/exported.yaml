partitions:
  - name: default
    pkey: 0x7fff
    limited: [all]
  - name: red
    pkey: 0x0010
    full: [h3]
  - name: blue
    pkey: 0x0020
    full: ["h[4-5]"]
    limited: [store]
  - name: green
    pkey: 0x0030
    full: [h1]
    limited: [h3]
