# @package _global_
# Tables 2 and 3: single flips only, additions too, at the smaller yield of these two.
defaults:
  - /attack@budget.match.boundary.attack: boundary_all_flips
  - /explainer@budget.match.boundary.explainer: none
  - /attack@budget.match.non_boundary.attack: non_boundary_all_flips
  - /explainer@budget.match.non_boundary.explainer: none
  - _self_

name: table2
budget:
  samples: null
  balance_classes: true
hydra:
  sweeper:
    params:
      dataset: aids,mutag,nci1,ptc_fm,tox21
      victim: gcn
      attack: boundary_all_flips,non_boundary_all_flips,hybrid_all_flips,shadow
      explainer: none
      seed: 0,1,2
