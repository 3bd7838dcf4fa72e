"""Fitting the ranking weights."""
