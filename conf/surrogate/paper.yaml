# Appendix E.6.
arch: null  # gcn, gat or sage. null: the victim's family.
hidden: 64
epochs: 500
batch_size: 8
lr: 0.001
weight_decay: 0.0
dropout: 0.0
