defaults:
  - tu
  - _self_

name: AIDS
victims:  # The paper's Table 5.
  gcn: {hidden: 128, epochs: 1000}
  gat: {hidden: 128, epochs: 1000}
  sage: {hidden: 128, epochs: 500}
