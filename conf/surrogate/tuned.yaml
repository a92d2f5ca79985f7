# One recipe for all data sets, made for graphs that lie close to the boundary.
defaults:
  - paper
  - _self_

optimizer: soap
epochs: 55
reference_nodes: 100000
batch_size: 64
lr: 0.01
weight_decay: 0.003
balance: 0.5
lean: 1.0
