defaults:
  - tu
  - _self_

name: Synthie
victims:  # The paper's Table 5.
  gcn: {hidden: 128, epochs: 700}
  gat: {hidden: 128, epochs: 300}
  sage: {hidden: 128, epochs: 1000}
