"""Ways to watch the refiner's worker, and to hold it in the middle of a job."""

from tests.support.sandbox import eventually
from tests.trust.common import REFINER_WORKER, inject, workers

QUESTION = "how is the total price of a bill worked out"
OTHER_QUESTION = "where do we wait before the next retry"


def refiner_workers(editor):
    return workers(editor, REFINER_WORKER)


def refiner_status(editor):
    return editor.wait_for_status(lambda status: status["refiner"]["state"] != "loading")["refiner"]


class Gate:
    """Each text that a worker encodes is noted in a file, and then waits while the gate is shut."""

    def __init__(self, box, server="", seconds_a_text=0):
        self._log, self._bar = box.home / "encoded", box.home / "shut"
        self._log.touch()
        inject(
            box,
            server=server,
            refiner=f"""
            import time
            from fc_lsp.embedding.transformer import Transformer
            def encode(self, text, usual=Transformer.encode):
                if text != "a":  # The model's own check.
                    with open({str(self._log)!r}, "a") as log:
                        print(ascii(text), file=log)
                    while os.path.exists({str(self._bar)!r}):
                        time.sleep(0.005)
                    time.sleep({seconds_a_text})
                return usual(self, text)
            Transformer.encode = encode
            """,
        )

    def encoded(self):
        return self._log.read_text().splitlines()

    def hold(self, editor, query=QUESTION):
        """The id of a refined search that the worker has begun, and cannot finish."""
        before = len(self.encoded())
        self._bar.touch()
        request = editor.send("fc/search", {"query": query, "wait": True})
        eventually(lambda: len(self.encoded()) > before)
        return request

    def open(self):
        self._bar.unlink()
