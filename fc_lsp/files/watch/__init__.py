"""Hearing of changes on disk."""
