# @package _global_
# Table 11: how often the victim agrees with the labels that EGSteal-BB assumes.

name: table11
hydra:
  sweeper:
    params:
      dataset: aids,letter_low,mnist,mutag,ptc_fm,synthie,nci1,tox21
      victim: gcn
      attack: egsteal_bb
      explainer: gnn
      seed: 0,1,2
