"""Published figures and tables as data, and the engine that fills a table from stored runs."""
