# @package _global_
# From `boundary` to `active` at equal queries, one change at a time: the recipe, the queries, the edits.

name: ablation
budget:
  samples: null
  queries: 5000
hydra:
  sweeper:
    params:
      dataset: aids,letter_low,mutag,ptc_fm,synthie,nci1,tox21
      victim: gcn
      attack: boundary,boundary_tuned,uncertainty,active_edges,active
      explainer: gnn
      seed: 0,1,2
