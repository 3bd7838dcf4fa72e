"""A corpus and a query in, ranked hits out: query/ -> exact/ and retrieve/ -> signals/ -> rank/ -> hits."""
