# @package _global_
# Table 8: Table 1 against GraphSAGE victims.
defaults:
  - table1
  - _self_

name: table8
hydra:
  sweeper:
    params:
      victim: sage
