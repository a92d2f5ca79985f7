defaults:
  - tu
  - _self_

name: Tox21_AhR_training
victims:  # The paper's Table 5.
  gcn: {hidden: 64, epochs: 700}
  gat: {hidden: 64, epochs: 700}
  sage: {hidden: 64, epochs: 300}
