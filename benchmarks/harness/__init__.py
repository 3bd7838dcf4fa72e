"""Running the servers, and scoring and printing what they answer."""
