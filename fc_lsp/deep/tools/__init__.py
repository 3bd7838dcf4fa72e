"""What a model may see, and the tools over it."""
