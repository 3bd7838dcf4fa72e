"""How many lines of real applications the masking of deep search changes, and how fast it runs."""

import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness.report import figure, print_table
from benchmarks.sets import corpus
from benchmarks.sets.applications import APPLICATIONS
from fc_lsp.deep.masking.mask import masked
from fc_lsp.files.languages import Languages
from fc_lsp.files.policy.sending import Sending
from fc_lsp.files.reading import read_source
from fc_lsp.settings import Settings
from fc_lsp.syntax import semble_parts


def sendable_files(folder: Path) -> Iterator[tuple[str, bytes]]:
    sending = Sending(str(folder), Languages(semble_parts.language_table(), {}), Settings(), (), False)
    for file in sorted(folder.rglob("*")):
        path = file.relative_to(folder).as_posix()
        if file.is_file() and (language := sending.language(path)):
            text = read_source(str(file), sending.limits.max_file_bytes).text
            if sending.allows_text(path, text, language):
                yield path, text


def measure(folder: Path, show: bool) -> Counter[str]:
    counts = Counter[str]()
    for path, text in sendable_files(folder):
        started = time.process_time_ns()
        sent = masked(text, path)
        counts.update(nanoseconds=time.process_time_ns() - started, bytes=len(text), lines=text.count(b"\n"))
        for number, (before, after) in enumerate(zip(text.split(b"\n"), sent.split(b"\n"), strict=True), 1):
            if before != after:
                counts["changed"] += 1
                if show:
                    print(f"{folder.name}/{path}:{number}: {after.decode().strip()[:150]}")
    return counts


def main() -> None:
    parser = corpus.argument_parser(__doc__, tuple(APPLICATIONS))
    parser.add_argument("--show", action="store_true", help="print each changed line as it would be sent")
    arguments = parser.parse_args()
    data = corpus.from_arguments(arguments)
    counts = {name: measure(data.checkout(APPLICATIONS[name].repository), arguments.show) for name in arguments.only}
    counts["All"] = sum(counts.values(), Counter())
    rows = [
        [
            name,
            f"{each['lines']:,}",
            each["changed"],
            f"{each['changed'] / each['lines']:.3%}",
            figure(1000 * each["bytes"] / each["nanoseconds"]),
        ]
        for name, each in counts.items()
    ]
    print_table("Masking", ["Application", "Lines that may be sent", "Changed", "Share", "MB a CPU second"], rows)


if __name__ == "__main__":
    main()
