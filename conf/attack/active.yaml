# @package _global_
# In rounds: fit the surrogate, search on it for graphs near its boundary, and ask about those.
defaults:
  - override /surrogate: tuned

budget:
  samples: null
  queries: 5000
attack:
  _target_: xsteal.attacks.Active
  rounds: 16
  effort: 2.4  # All rounds together train this many times as long as one fit.
  edits: [edges, features, subgraphs]
  plausible: false  # Keep to the degrees and the numbers of pieces that the shadow set shows.
  climb:
    steps: 16
    tolerance: 0.3  # in logits
  readings:  # Guesses at what masks mean. Each is used only if it foresees fresh answers better than labels alone do.
    evidence: {by_class: true, weight: 0.3}
    importance: {by_class: false, weight: 0.1}
