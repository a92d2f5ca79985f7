# Phase 2 only (Table 10).
defaults:
  - boundary
  - _self_

phase1: false
