"""The second stage of ranking: a transformer reads the best candidates, and a second network orders them."""
