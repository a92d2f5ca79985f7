# The control: a random half of the nodes.
_target_: xsteal.explainers.RandomExplainer
