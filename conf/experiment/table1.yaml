# @package _global_
# Table 1: five methods against GCN victims, each cut to the smallest yield of these three.
defaults:
  - /attack@budget.match.gnn.attack: boundary
  - /explainer@budget.match.gnn.explainer: gnn
  - /attack@budget.match.pg.attack: boundary
  - /explainer@budget.match.pg.explainer: pg
  - /attack@budget.match.non_boundary.attack: non_boundary
  - /explainer@budget.match.non_boundary.explainer: none
  - _self_

name: table1
budget:
  balance_classes: true
hydra:
  sweeper:
    params:
      dataset: aids,letter_low,mnist,mutag,ptc_fm,synthie,nci1,tox21
      victim: gcn
      attack: shadow,non_boundary,egsteal_bb,boundary,hybrid
      explainer: gnn,pg
      seed: 0,1,2
