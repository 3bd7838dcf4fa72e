"""The refiner: a sentence transformer, in a worker, by which a search orders its best candidates again."""
