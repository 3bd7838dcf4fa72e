"""Which files count, their text, and changes to them."""
