# The service answers every query truthfully.
