# Half boundary pairs, half random shadow graphs.
defaults:
  - boundary
  - _self_

_target_: xsteal.attacks.Hybrid
