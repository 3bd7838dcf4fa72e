"""Stands in for `fc-lsp`: the real server, but its refined answer is the unrefined one reversed, when a test allows.

It makes the file `~/refining` on such a request, answers once `~/may-answer` exists, and then makes `~/answered`.
"""

import json
import subprocess
import sys
import threading
import time
from pathlib import Path


def messages(stream):
    while header := stream.readline():
        if header.lower().startswith(b"content-length:"):
            while stream.readline().strip():
                pass
            yield json.loads(stream.read(int(header.partition(b":")[2])))


def write(stream, message):
    body = json.dumps(message).encode()
    stream.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    stream.flush()


def answer_later(message):
    Path.home().joinpath("refining").touch()
    while not Path.home().joinpath("may-answer").exists():
        time.sleep(0.02)
    message["result"] |= {"hits": message["result"]["hits"][::-1], "refined": True}
    write(sys.stdout.buffer, message)
    Path.home().joinpath("answered").touch()


def relay_answers(server, refining):
    for message in messages(server.stdout):
        if "result" in message and message["id"] in refining:
            threading.Thread(target=answer_later, args=[message], daemon=True).start()
        else:
            write(sys.stdout.buffer, message)


def main():
    refining = set()
    with subprocess.Popen([sys.executable, "-Pm", "fc_lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        threading.Thread(target=relay_answers, args=[server, refining], daemon=True).start()
        for message in messages(sys.stdin.buffer):
            if message.get("method") == "fc/search" and message["params"].pop("refine", False):
                refining.add(message["id"])
            write(server.stdin, message)


if __name__ == "__main__":
    main()
