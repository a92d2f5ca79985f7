# Shadow graphs, and copies that lose edges outside the explanation.
_target_: xsteal.attacks.EGStealBB
copies: 2
p_remove: 0.1
