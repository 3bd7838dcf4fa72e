from benchmarks import model, scenarios
from benchmarks.harness import servers, timing
from benchmarks.scenarios import (
    change,
    cold,
    command_line,
    doors,
    long_day,
    refining,
    request_paths,
    scale,
    shared_work,
)
from benchmarks.sets import corpus

# Each with the sizes that it runs on by default.
SCENARIOS = {
    "cold": (cold.run, ["large"]),
    "cli": (command_line.run, ["small", "medium", "large"]),
    "refine": (refining.run, ["medium"]),
    "paths": (request_paths.run, ["large"]),
    "doors": (doors.run, ["large"]),
    "typing": (change.typing, ["medium"]),
    "switch": (change.branch_switch, ["medium"]),
    "together": (shared_work.at_once, ["medium"]),
    "worktree": (shared_work.worktree, ["medium"]),
    "busy": (shared_work.busy_core, ["medium"]),
    "ignored": (shared_work.ignored_files, ["small"]),
    "idle": (long_day.idle, ["medium"]),
    "day": (long_day.run, ["medium"]),
    "scale": (scale.run, ["large"]),
}


def main() -> None:
    parser = corpus.argument_parser(scenarios.__doc__, only=tuple(SCENARIOS))
    parser.prog = "python -m benchmarks.scenarios"
    parser.add_argument("--size", choices=timing.SIZES, help="the workspace, in place of each scenario's own")
    parser.add_argument("--edits", type=int, default=10_000, help="edits and queries in the long day")
    parser.add_argument(
        "--folder", type=corpus.absolute_path, metavar="DIR", help="a source tree for `doors` or `scale`"
    )
    parser.add_argument("--shares", type=float, nargs="+", default=[0.125, 0.25, 0.5, 1], help="of that tree")
    model.add_refiner_option(parser)
    arguments = parser.parse_args()
    data = corpus.from_arguments(arguments)
    server = servers.fc_lsp(model.resolve(arguments), model.resolve_refiner(arguments))
    timing.prepare(server.model)
    for name in arguments.only:
        run, sizes = SCENARIOS[name]
        for size in [arguments.size] if arguments.size else sizes:
            run(scenarios.Setup(data, server, size, arguments))


if __name__ == "__main__":
    main()
