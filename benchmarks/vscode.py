"""Keystroke to updated list in VS Code's picker, while rails is being indexed and afterwards.

    python -m benchmarks.vscode RAILS_FOLDER MODEL_FOLDER

Needs what `.ci/vscode.sh` installs. Times are taken inside the page, up to the frame that shows the change.
"""

import argparse
import itertools
import shutil
import time
from pathlib import Path

import numpy as np

from benchmarks.harness import report, servers, timing
from tests.editors import vscode

QUERIES = [
    *("verify the csrf token", "connection pool checkout", "parse multipart upload", "retry a failed job"),
    *("has_many", "encrypt cookie", "render partial collection", "migration rollback", "cache key expiry"),
    *("websocket heartbeat", "pluralize", "route constraint match", "validate uniqueness", "deliver mail later"),
    *("eager load association", "time zone offset", "sanitize sql like", "attachment variant", "savepoint"),
    "reload changed constants",
]
KEY_MILLISECONDS = 100
SETTLE_SECONDS = 1
INDEXING_ROUNDS = 3

_RECORD = """() => {
    const log = window.timings = { edit: 0, echoes: [], lists: [] };
    const notePaint = (times, since) =>
        requestAnimationFrame(() => setTimeout(() => times.push(performance.now() - since)));
    addEventListener("beforeinput", event => {
        Object.assign(log, { edit: event.timeStamp, lists: [] });
        notePaint(log.echoes, log.edit);
    }, true);
    const list = document.querySelector(".quick-input-list");
    const read = () => [...list.querySelectorAll(".label-name")].map(row => row.textContent).sort().join();
    let shown = read();
    new MutationObserver(() => {
        const before = shown;
        shown = read();
        if (shown !== before) notePaint(log.lists, log.edit);
    }).observe(list, { subtree: true, childList: true, characterData: true });
}"""


def list_changes(code: vscode.Workbench) -> list[float]:
    """Milliseconds from the latest edit to each change of the list since."""
    return code.page.evaluate("() => timings.lists")


def take_echoes(code: vscode.Workbench) -> list[float]:
    return code.page.evaluate("() => timings.echoes.splice(0)")


def while_indexing(code: vscode.Workbench, cache: Path) -> list[float]:
    """Indexing is too short to type many queries, so each edit replaces the whole query, which changes the list."""
    shutil.rmtree(cache, ignore_errors=True)
    code.command("fc-lsp: Restart Server")
    timing.poll(code.is_indexing, "the folder", pause=0.05)
    code.open_picker()
    times = []
    for query in itertools.takewhile(lambda _: code.is_indexing(), itertools.cycle(QUERIES)):
        had_hits = any(":" in label + place for label, place in code.rows()[:1])
        code.input.fill(query)
        time.sleep(KEY_MILLISECONDS / 1000)
        if had_hits:
            timing.poll(lambda: bool(list_changes(code)), query, pause=0.05)
            times.append(list_changes(code)[0])
    code.close_picker()
    return times


def when_ready(code: vscode.Workbench) -> list[float]:
    """A query whose last letter leaves the list as it was gives no time."""
    code.open_picker()
    times = []
    for query in QUERIES:
        code.input.select_text()
        code.page.keyboard.type(query, delay=KEY_MILLISECONDS)
        time.sleep(SETTLE_SECONDS)
        times += list_changes(code)[-1:]
    return times


def summary(name: str, times: list[float]) -> list[object]:
    return [name, len(times), *(map(report.figure, np.percentile(times, [50, 95, 100])) if times else "---")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("model", type=Path)
    arguments = parser.parse_args()
    with servers.scratch() as state:
        env = servers.fc_lsp(arguments.model.resolve()).environment(state)
        home, cache = Path(env["HOME"]), Path(env["FC_LSP_CACHE_DIR"])
        vscode.link_server(home)
        with vscode.workbench(home, env) as code:
            code.open_folder(arguments.folder.resolve())
            code.command("Notifications: Clear All Notifications")
            code.page.evaluate(_RECORD)
            indexing = [each for _ in range(INDEXING_ROUNDS) for each in while_indexing(code, cache)]
            rows = [summary("Indexing: edit to list", indexing), summary("Indexing: edit to echo", take_echoes(code))]
            rows += [
                summary("Ready: last key to list", when_ready(code)),
                summary("Ready: key to echo", take_echoes(code)),
            ]
    report.print_table("VS Code's picker", ["Milliseconds", "Samples", "Median", "95th percentile", "Longest"], rows)


if __name__ == "__main__":
    main()
