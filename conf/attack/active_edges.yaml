# Only edges may change, as in the paper's threat model.
defaults:
  - active
  - _self_

edits: [edges]
