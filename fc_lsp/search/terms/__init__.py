"""From a query to the index terms that stand for it."""
