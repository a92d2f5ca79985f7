# @package _global_
# Every attack under the same caps on real queries, training on all that it gets.

name: equal_queries
budget:
  samples: null
hydra:
  sweeper:
    params:
      dataset: aids,letter_low,mnist,mutag,ptc_fm,synthie,nci1,tox21
      victim: gcn
      attack: shadow,non_boundary,egsteal_bb,boundary,hybrid,boundary_noexp,boundary_nomc,uncertainty,active
      explainer: gnn
      budget.queries: 500,5000,50000
      seed: 0,1,2
