# Random shadow graphs.
_target_: xsteal.attacks.Shadow
