"""Defences: what a service does to its answers so that they give less away."""
