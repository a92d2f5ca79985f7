# Later entries override earlier ones, so an attack's file can choose the surrogate and the budget.
defaults:
  - _self_
  - dataset: motifs
  - victim: gcn
  - explainer: gnn
  - surrogate: paper
  - attack: boundary
  - defense: none

name: null  # of a sweep: its folder and its W&B group
seed: 0  # of the attack, the service and the surrogate
device: auto  # auto, cpu or cuda

budget:
  samples: 0.7  # The training set's size, as a share of the shadow set: the paper's "query budget". null: no limit.
  queries: null  # A hard cap on the graphs that the service answers.
  balance_classes: false  # With more than two classes, keep equally many pairs for each two.
  match: {}  # Attacks whose smallest yield sets the training set's size. See experiment/table1.yaml.
  trajectory: []  # Smaller values of `samples` at which to fit and score more surrogates.
  ladder: []  # Likewise, shares of `queries`. An attack that learns as it goes has a curve without them.

paths:
  data: data
  cache: cache
  victims: null  # A folder of ready victims, as ARCH/NAME.pt.

wandb:
  mode: auto  # WANDB_MODE if set, else online if you are logged in, else offline. Or: online, offline, disabled.
  project: xsteal
  entity: null
  upload: false  # Also send the weights, the labelled set and the picture of boundary pairs.

hydra:
  run:
    dir: outputs/${now:%Y-%m-%d}/${now:%H-%M-%S.%f}
  sweep:
    dir: multirun/${sweep_name:${name},${hydra.overrides.task}}
    subdir: ${job_name:${hydra.overrides.task}}
  callbacks:
    sweep:
      _target_: xsteal.pipeline.sweep.Sweep
  help:
    header: |-
      xsteal-run: train or load a victim, attack it through a counted black box, and score the surrogate.

        xsteal-run dataset=tox21 victim=gat attack=boundary
        xsteal-run -m dataset=aids,nci1 attack=shadow,boundary seed=0,1,2
        xsteal-run -m +experiment=table1
