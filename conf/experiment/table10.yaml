# @package _global_
# Table 10: each phase alone.

name: table10
budget:
  balance_classes: true
hydra:
  sweeper:
    params:
      dataset: aids,nci1,tox21
      victim: gcn
      attack: boundary_phase1,boundary_phase2,hybrid_phase1,hybrid_phase2
      explainer: gnn
      seed: 0,1,2
