partitions:
  - {name: red, pkey: 0x10, full: [h3, h4]}
  - {name: blue, pkey: 0x20, full: [h5, h6], limited: [store]}
  - {name: grey, pkey: 0x40, full: [h7]}
