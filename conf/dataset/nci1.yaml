defaults:
  - tu
  - _self_

name: NCI1
victims:  # The paper's Table 5.
  gcn: {hidden: 64, epochs: 1000}
  gat: {hidden: 64, epochs: 1000}
  sage: {hidden: 128, epochs: 1000}
