# Graphs whose label no removal or addition changes (Table 2).
defaults:
  - non_boundary
  - _self_

all_flips: true
