"""From a batch of texts to one segment."""
