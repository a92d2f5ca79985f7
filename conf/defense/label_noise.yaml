# Near the decision boundary, some graphs always get the second-best label.
label_noise:
  _target_: xsteal.defenses.LabelNoise
  near: 0.05  # The share of the owner's graphs that count as near the boundary.
  chance: 0.5  # That a graph so near gets the second-best label.
