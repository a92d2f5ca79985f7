defaults:
  - gcn
  - _self_

arch: sage
