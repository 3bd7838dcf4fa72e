"""The processes that read and parse files, and the pool that runs them."""
