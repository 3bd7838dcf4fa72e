"""Starts an indexing worker. This imports little, so that a worker can warm up beside the server's own imports."""

import os
import subprocess
import sys


def start_worker() -> "subprocess.Popen[bytes]":
    # -P keeps the current folder, which may be an untrusted repository, off the module path.
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "fc_lsp.index.workers.worker"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        cwd=sys.prefix,
        env=os.environ | {"TOKENIZERS_PARALLELISM": "false"},
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
