"""The C call server that every implementation is linked with, and how a target makes its calls."""

HARNESS_VERSION = "1"
"""Runs compare only within one version. Raise it when a change to this C, or to a port's, can move
a figure. A test notices every change to their code, and none to their comments."""
