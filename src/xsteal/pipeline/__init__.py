"""Stages, their store, tracking and the commands."""
