# XSTEAL (Algorithm 1), with the values of Appendix E.5.
_target_: xsteal.attacks.Boundary
phase1: true
phase2: true
all_flips: false  # Phase 1 tries additions too, not only removals.
balance_classes: ${budget.balance_classes}
search:
  guided: true  # by explanations
  max_steps: 10  # T_max
  max_distance: 20  # δ
  flips_per_step: 3  # k
  samples: 5  # n_e
  p_flip: 0.05
  carry: 5
  explore: 10
