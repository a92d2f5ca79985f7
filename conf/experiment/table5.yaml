# @package _global_
# Table 5: the grid search for each victim's width and epochs. The cheapest attack stands in.

name: table5
victim:
  grid_search: true
hydra:
  sweeper:
    params:
      dataset: aids,letter_low,mnist,mutag,ptc_fm,synthie,nci1,tox21
      victim: gcn,gat,sage
      attack: shadow
      explainer: none
      seed: 0
