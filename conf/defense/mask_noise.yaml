# Randomised response on masks, with coins that are fixed for each graph.
mask_noise:
  _target_: xsteal.defenses.MaskNoise
  chance: 0.25  # That a node's or an edge's mark is inverted. At 0.5 a mask tells nothing.
