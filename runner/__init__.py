"""From a source folder to runs. It imports nothing, so that a command loads only what it uses.

Imports run one way: worker, engine, jobs and survey, hil, host and sim, firmware, harness, build,
sources.
"""
