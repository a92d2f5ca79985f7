# @package _global_
# Figures 5 and 8: one attack, and a surrogate at each of 14 training sizes.

name: trajectory
budget:
  balance_classes: true
  trajectory: [0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.55, 0.6, 0.65]
hydra:
  sweeper:
    params:
      dataset: aids,mutag,ptc_fm,nci1,tox21
      victim: gcn,gat,sage
      attack: shadow,non_boundary,egsteal_bb,boundary,hybrid
      explainer: gnn,pg
      seed: 0,1,2
