# Refuse graphs whose degrees, by node type, or number of pieces lie outside the range of the owner's graphs.
plausibility:
  _target_: xsteal.defenses.PlausibleOnly
