"""Keystroke to updated list in Neovim's live pickers, on rails, from a cold start.

Keys go to a real Neovim through a terminal. Neovim logs each answer and each screen that it draws.
"""

import itertools
import json
import os
import pty
import subprocess
import sys
import termios
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks import model
from benchmarks.harness import report, servers, timing
from benchmarks.sets import corpus

PICKERS = {"snacks": ["snacks.nvim"], "telescope": ["telescope.nvim", "plenary.nvim"], "fzf-lua": ["fzf-lua"]}
SECONDS_PER_KEY = 0.12
QUERY_LENGTH = 36

_INIT = """
local setup = vim.json.decode(vim.env.BENCHMARK)
vim.opt.runtimepath:prepend(setup.folders)
vim.g.fc_lsp = { cmd = setup.cmd }
local file = assert(io.open(setup.log, "w"))
local function log(event)
  event.at = vim.uv.hrtime() / 1e9
  file:write(vim.json.encode(event), "\\n")
  file:flush()
end

local server = require("fc-lsp.server")
local request = server.request
function server.request(root, asked)
  local on_result = asked.on_result
  function asked.on_result(result)
    local rows = vim.tbl_map(function(row)
      return { ("%2d "):format(row.rank), ("%s:%d"):format(vim.fs.basename(row.path), row.line) }
    end, require("fc-lsp.rows").of(result))
    log({ query = asked.params.query, complete = result.complete, rows = vim.list_slice(rows, 1, 5) })
    on_result(result)
  end
  return request(root, asked)
end

local function log_screen()
  local lines = {}
  for _, window in ipairs(vim.api.nvim_list_wins()) do
    local first, last = vim.fn.line("w0", window), vim.fn.line("w$", window)
    vim.list_extend(lines, vim.fn.getbufline(vim.fn.winbufnr(window), first, last))
  end
  log({ screen = table.concat(lines, "\\n"), mode = vim.fn.mode() })
end
vim.api.nvim_set_decoration_provider(vim.api.nvim_create_namespace(""), { on_end = log_screen })
vim.api.nvim_create_autocmd("ModeChanged", { pattern = "*:i", once = true, callback = log_screen })
"""

Event = dict[str, Any]


class Key(NamedTuple):
    at: float
    typed: str


Recording = tuple[list[Key], list[Event], list[Event]]


class Log:
    def __init__(self, file: Path) -> None:
        file.touch()
        self.file = file

    def events(self, having: str) -> list[Event]:
        whole_lines = self.file.read_text(encoding="utf-8", errors="replace").split("\n")[:-1]
        return [json.loads(line) for line in whole_lines if f'"{having}":' in line]


@contextmanager
def terminal(command: list[str], folder: Path, environment: dict[str, str]) -> Iterator[int]:
    """The descriptor to type into."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(ours, (45, 180))

    def drain() -> None:
        with suppress(OSError):
            while output := os.read(ours, 65536):
                if b"\x1b[5n" in output:  # Neovim waits for the terminal's status report.
                    os.write(ours, b"\x1b[0n")

    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen(command, cwd=folder, env=environment, start_new_session=True, **streams) as process:
        os.close(theirs)
        threading.Thread(target=drain, daemon=True).start()
        try:
            yield ours
        finally:
            process.terminate()
    os.close(ours)


def takes_keys(screen: Event) -> bool:
    """In Insert mode, or once fzf has drawn its prompt."""
    return screen["mode"] == "i" or (screen["mode"] == "t" and ">" in screen["screen"])


def type_query(keyboard: int, query: str) -> Iterator[Key]:
    for length in range(1, len(query) + 1):
        key = Key(time.monotonic(), query[:length])
        os.write(keyboard, query[length - 1].encode())
        time.sleep(SECONDS_PER_KEY)
        yield key
    time.sleep(4 * SECONDS_PER_KEY)
    os.write(keyboard, b"\x7f" * len(query))
    time.sleep(4 * SECONDS_PER_KEY)


def record(
    picker: str, plugins: Path, folder: Path, server: servers.Server, queries: list[str], count: int
) -> Recording:
    """The keys, answers and screens of typing until `count` queries were begun on a complete index."""
    with servers.scratch() as state:
        log, keys = Log(state / "log"), []
        folders = [servers.PROJECT / "editors/nvim", *(plugins / name for name in PICKERS[picker])]
        setup = {"folders": folders, "log": log.file, "cmd": [sys.executable, "-m", server.module]}
        environment = server.environment(state) | {"BENCHMARK": json.dumps(setup, default=str), "TERM": "xterm"}
        (state / "init.lua").write_text(_INIT, encoding="utf-8")
        with terminal(["nvim", "-n", "-u", str(state / "init.lua")], folder, environment) as keyboard:
            timing.poll(lambda: bool(log.events("screen")), "Neovim", pause=0.02)
            os.write(keyboard, b":Fc\r")
            timing.poll(lambda: any(map(takes_keys, log.events("screen"))), picker, pause=0.02)
            for query in itertools.cycle(queries):
                count -= any(answer["complete"] for answer in log.events("query"))
                keys += type_query(keyboard, query)
                if count == 0:
                    break
        return keys, log.events("query"), log.events("screen")


def echo_delay(key: Key, screens: list[Event]) -> float:
    return next(each["at"] for each in screens if each["at"] > key.at and key.typed in each["screen"]) - key.at


def shows(screen: Event, rank: str, place: str) -> bool:
    return any(rank in line and place in line for line in screen["screen"].split("\n"))


def list_delay(key: Key, answers: list[Event], screens: list[Event]) -> float | None:
    """Until the screen shows the answer to this key or a later one. None if that answer changed no row."""
    index = next(i for i, each in enumerate(answers) if each["at"] > key.at and each["query"].startswith(key.typed))
    if not answers[index]["rows"] or (index and answers[index]["rows"] == answers[index - 1]["rows"]):
        return None
    for screen in screens:
        if screen["at"] > answers[index]["at"] and any(
            all(shows(screen, *row) for row in answer["rows"])
            for answer in answers[index : index + 5]
            if answer["at"] < screen["at"] and answer["rows"]
        ):
            return screen["at"] - key.at
    raise RuntimeError(f"The answer to {key.typed!r} was never shown.")


def summary(delays: list[float | None]) -> str:
    measured = [delay * 1000 for delay in delays if delay is not None]
    if not measured:
        return "none"
    return f"{' / '.join(map(report.figure, np.percentile(measured, [50, 95, 100])))} ({len(measured)} keys)"


def main() -> None:
    parser = corpus.argument_parser(__doc__, only=tuple(PICKERS))
    parser.add_argument("--plugins", type=corpus.absolute_path, required=True, metavar="DIR", help="their clones")
    parser.add_argument("--queries", type=int, default=5, help="how many to type once indexed; default %(default)s")
    arguments = parser.parse_args()
    data, server = corpus.from_arguments(arguments), servers.fc_lsp(model.resolve(arguments))
    rails = corpus.REPOSITORIES["rails"]
    queries = [query.text[:QUERY_LENGTH].strip() for query in data.labelled_queries(rails)]
    timing.prepare(server.model)

    rows = []
    for picker in arguments.only:
        keys, answers, screens = record(
            picker, arguments.plugins, data.checkout(rails), server, queries, arguments.queries
        )
        indexed = next(answer["at"] for answer in answers if answer["complete"])
        letters = [key for key in keys if not key.typed.endswith(" ")]
        for phase, is_indexed in (("starting and indexing", False), ("indexed", True)):
            own = [key for key in letters if (key.at > indexed) == is_indexed]
            to_list = summary([list_delay(key, answers, screens) for key in own])
            rows.append([picker, phase, to_list, summary([echo_delay(key, screens) for key in own])])
    title = "Neovim on rails, in ms: median / 95th percentile / worst"
    report.print_table(title, ["Picker", "Server", "Key to changed list", "Key to its echo"], rows)


if __name__ == "__main__":
    main()
