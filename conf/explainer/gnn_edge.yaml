# GNNExplainer with edge masks, with PyG's rate and penalties.
_target_: xsteal.explainers.GNNEdgeExplainer
steps: 100
lr: 0.01
size: 0.005
entropy: 1.0
