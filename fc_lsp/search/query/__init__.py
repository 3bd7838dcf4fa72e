"""Understanding a query: its filters, its parts and what was pasted into it."""
