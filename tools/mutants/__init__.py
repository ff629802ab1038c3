"""Measures how many faults in a family's `ref` a default run finds."""
