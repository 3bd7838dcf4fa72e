"""Understanding a query: its filters, its parts and its index terms."""
