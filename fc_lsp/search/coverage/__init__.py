"""Which files a search covers, and what it says when the answer may be in one that it did not."""
