# Appendix E.6.
arch: null  # gcn, gat, sage or gin. null: the victim's family, or gin for a custom or http victim.
encode: null  # Read integer features as categories, and read edge features. null: for a custom or http victim.
hidden: 64
epochs: 500
batch_size: 8
lr: 0.001
weight_decay: 0.0
dropout: 0.0
optimizer: adam  # At a constant rate. soap: the rate rises and falls, and weight decay is decoupled.
reference_nodes: null  # If set, a training set of n nodes gets epochs × √(reference_nodes / n) epochs.
balance: 0.0  # A graph's weight is the size of its class to the power of minus this.
lean: 0.0  # 1 shifts the decision towards labels that the surrogate gives few shadow graphs, by Bayes's rule.
