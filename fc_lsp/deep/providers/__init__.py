"""The services that can run a deep search, each behind the same interface."""
