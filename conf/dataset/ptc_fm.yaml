defaults:
  - tu
  - _self_

name: PTC_FM
victims:  # The paper's Table 5, but gcn and gat are as wide as the published victims.
  gcn: {hidden: 128, epochs: 500}
  gat: {hidden: 128, epochs: 300}
  sage: {hidden: 64, epochs: 700}
