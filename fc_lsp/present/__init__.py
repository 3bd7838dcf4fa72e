"""Results and the status as JSON and as sentences, written once for every front door."""
