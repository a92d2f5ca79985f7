# @package _global_
# Table 7: Table 1 against GAT victims.
defaults:
  - table1
  - _self_

name: table7
hydra:
  sweeper:
    params:
      victim: gat
