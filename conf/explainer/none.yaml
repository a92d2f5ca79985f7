# The service gives labels only.
_target_: null
