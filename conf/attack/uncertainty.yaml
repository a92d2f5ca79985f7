# Uncertainty sampling of the shadow set, from labels alone (as in arXiv 2312.10943).
defaults:
  - active
  - _self_

edits: []
readings: null
