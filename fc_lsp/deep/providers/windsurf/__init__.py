"""Windsurf SWE-grep: its wire format, prompt, limits, credentials and lock."""
