"""Keeps one folder indexed: the writer, freshness and upkeep."""
