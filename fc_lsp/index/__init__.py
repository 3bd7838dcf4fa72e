"""Turning files into immutable segments, and keeping those on disk."""
