defaults:
  - gcn
  - _self_

arch: gat
