# Refuse a client for as long as its recent queries hold more near-duplicates than honest traffic would.
prada:
  _target_: xsteal.defenses.Prada
  memory: 2000  # Earlier queries that each is compared with. No more than the owner has graphs.
  window: 200  # Recent queries among which near-duplicates are counted.
  near: 0.2  # The share of honest queries that count as near-duplicates.
  false_alarm: 0.001  # About the chance that an honest query is refused.
