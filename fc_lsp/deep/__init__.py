"""Deep search: a model explores the workspace through read-only tools, and names the code."""
