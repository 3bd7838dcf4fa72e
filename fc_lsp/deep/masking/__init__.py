"""Hiding the secrets in ordinary files and in the query. `mask.masked` is the way in."""
