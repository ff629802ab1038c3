"""One module for each job of the catalog, with the modules that jobs share.

A job is `run(context: JobContext, inputs: InputGenerator) -> Outcome`. It is written once, against
the operation table, and runs on every target. It may raise Fault for a failure of the
implementation, or Unavailable when it can reach no verdict.
"""
