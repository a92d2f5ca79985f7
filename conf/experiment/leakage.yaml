# @package _global_
# What each explainer gives away: the same attack and the same queries, against no masks and random ones.
defaults:
  - override /attack: active

name: leakage
budget:
  queries: 2000
hydra:
  sweeper:
    params:
      dataset: aids,letter_low,mutag,ptc_fm,synthie,nci1,tox21
      victim: gcn
      attack: active
      explainer: none,random,gnn,pg,gnn_edge,cam,saliency
      seed: 0,1,2
