# Every single flip, and no Phase 2 (Tables 2 and 3).
defaults:
  - hybrid_phase1
  - _self_

all_flips: true
