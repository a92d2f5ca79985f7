defaults:
  - gcn
  - _self_

arch: gin
# The paper has no GIN, so it takes the data set's width and epochs for a GCN.
hidden: ${dataset.victims.gcn.hidden}
epochs: ${dataset.victims.gcn.epochs}
