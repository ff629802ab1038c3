"""pqm4's benchmarks.csv and benchmarks.md: their layout, read and written."""
