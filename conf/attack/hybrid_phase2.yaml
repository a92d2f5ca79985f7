# Phase 2 only (Table 10).
defaults:
  - hybrid
  - _self_

phase1: false
