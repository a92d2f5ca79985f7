# Class activation maps: the nodes that add most to the predicted class's logit.
_target_: xsteal.explainers.CAMExplainer
