# GNNExplainer with node masks (Appendix E.4), with PyG's rate and penalties.
_target_: xsteal.explainers.GNNExplainer
steps: 100
lr: 0.01
size: 1.0
entropy: 0.1
