"""A service over HTTP: the protocol, its client and its server."""
