# @package _global_
# XSTEAL's queries, with the surrogate of `active`.
defaults:
  - boundary@attack
  - override /surrogate: tuned
