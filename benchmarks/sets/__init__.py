"""The repositories and the queries that the benchmarks ask."""
