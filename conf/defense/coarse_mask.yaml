# Masks mark whole regions, by a majority of each region's marks.
coarse_mask:
  _target_: xsteal.defenses.CoarseMask
  radius: 2  # A region's nodes lie within this many edges of its centre.
