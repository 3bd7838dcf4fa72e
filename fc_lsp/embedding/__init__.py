"""Models: finding, downloading, loading and quantising them."""
