# No Monte Carlo: one exact difference a candidate (Appendix F, Boundary-NoMC).
defaults:
  - boundary
  - _self_

search:
  samples: 1
  p_flip: 0.0
