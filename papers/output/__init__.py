"""Filled tables as documents, and as the tables of a page."""
