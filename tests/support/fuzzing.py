"""How long the fuzzers run, and from which seed."""

import os

SECONDS = float(os.environ.get("FC_LSP_FUZZ_SECONDS", 0))
SEED = os.environ.get("FC_LSP_FUZZ_SEED", "0")
