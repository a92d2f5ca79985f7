# Shadow graphs whose label no single removal changes.
_target_: xsteal.attacks.NonBoundary
all_flips: false
