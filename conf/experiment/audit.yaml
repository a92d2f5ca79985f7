# @package _global_
# How many queries it takes to copy a victim, what its explanations add, and what each defence buys. See docs/audit.md.
defaults:
  - override /surrogate: tuned
  - override /attack: active

name: audit
budget:
  samples: null
  queries: 5000
  ladder: [0.05, 0.1, 0.2, 0.5]
hydra:
  sweeper:
    params:
      # A service brings its own defences, and without an explainer there are no masks to use or to defend.
      defense: >-
        ${if_equal:${hydra.runtime.choices.victim},http,none,
        ${if_equal:${hydra.runtime.choices.explainer},none,'none,label_noise,plausibility,prada',
        'none,mask_noise,coarse_mask,label_noise,plausibility,prada'}}
      attack: >-
        ${if_equal:${hydra.runtime.choices.explainer},none,'active,active_plausible,boundary_noexp',
        'active,active_plausible,active_noexp,boundary'}
