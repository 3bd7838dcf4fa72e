"""Segments and listings on disk."""
