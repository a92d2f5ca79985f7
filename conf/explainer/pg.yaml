# PGExplainer with edge masks (Appendix E.4), with PyG's temperatures.
_target_: xsteal.explainers.PGExplainer
epochs: 100
lr: 0.003
batch_size: 64
max_graphs: 1024
first_temperature: 5.0
last_temperature: 2.0
