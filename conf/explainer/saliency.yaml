# The nodes whose features give the predicted class's logit the largest gradient.
_target_: xsteal.explainers.SaliencyExplainer
