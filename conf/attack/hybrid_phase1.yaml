# Phase 1 only (Table 10).
defaults:
  - hybrid
  - _self_

phase2: false
