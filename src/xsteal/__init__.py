"""Measure how much of a graph classifier can be copied from its labels and binary explanations."""
