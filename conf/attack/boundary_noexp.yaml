# No explanations: random candidates (Appendix F, Boundary-NoExp).
defaults:
  - boundary
  - _self_

search:
  guided: false
  explore: 35
  carry: 0
  max_distance: 10
  max_steps: 5
  samples: 3
