defaults:
  - tu
  - _self_

name: MUTAG
victims:  # The paper's Table 5.
  gcn: {hidden: 64, epochs: 300}
  gat: {hidden: 64, epochs: 300}
  sage: {hidden: 64, epochs: 300}
