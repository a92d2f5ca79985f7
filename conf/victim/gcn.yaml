# The paper's recipe (Appendix E.3). Each data set's file has the width and epochs of Table 5.
arch: gcn
weights: null  # Load this file, and do not train.
seed: 0
hidden: ${dataset.victims.${.arch}.hidden}
epochs: ${dataset.victims.${.arch}.epochs}
batch_size: 32
lr: 0.001
weight_decay: 0.0005
dropout: 0.5
grid_search: false  # Choose hidden and epochs from `grid`, on a held-out share of the training graphs.
grid:
  hidden: [64, 128]
  epochs: [300, 500, 700, 1000]
  held_out: 0.2
