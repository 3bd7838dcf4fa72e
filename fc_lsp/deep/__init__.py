"""Deep search through Windsurf SWE-grep."""
