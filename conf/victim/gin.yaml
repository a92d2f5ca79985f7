defaults:
  - gcn
  - _self_

arch: gin
