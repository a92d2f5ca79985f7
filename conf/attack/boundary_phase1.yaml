# Phase 1 only (Table 10).
defaults:
  - boundary
  - _self_

phase2: false
