# @package _global_
# Table 9: the component ablations, and random explanations as the matched control.

name: table9
budget:
  balance_classes: true
hydra:
  sweeper:
    params:
      dataset: aids,nci1,tox21
      victim: gcn
      attack: boundary,boundary_noexp,boundary_nomc
      explainer: gnn,random
      seed: 0,1,2
