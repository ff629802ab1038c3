"""Plans runs, and drives the jobs: run, compare, gate, profile and the machine's self-checks."""
