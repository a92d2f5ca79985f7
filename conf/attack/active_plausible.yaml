# An attacker who expects implausible graphs to be refused.
defaults:
  - active
  - _self_

plausible: true
