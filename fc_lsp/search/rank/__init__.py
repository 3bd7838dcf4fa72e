"""From signals to an order."""
