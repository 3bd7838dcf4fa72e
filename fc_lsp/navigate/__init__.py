"""Following the code from a place that is already known."""
