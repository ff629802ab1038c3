"""A Cortex-M4 simulator that counts cycles: the C is in `cpu`, its client in `machine`."""
