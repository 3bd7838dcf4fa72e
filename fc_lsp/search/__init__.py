"""Snapshot and query in, ranked hits out."""
