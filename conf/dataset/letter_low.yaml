defaults:
  - tu
  - _self_

name: Letter-low
victims:  # The paper's Table 5.
  gcn: {hidden: 128, epochs: 1000}
  gat: {hidden: 64, epochs: 700}
  sage: {hidden: 128, epochs: 700}
