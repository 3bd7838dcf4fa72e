"""`fc-lsp doctor`: one line for each thing that search rests on, with the remedy where it is amiss."""

import os
import tempfile
from collections.abc import Callable

from fc_lsp import __version__, storage
from fc_lsp.cli.remote import check_provider, describe_credential
from fc_lsp.cli.waiting import await_model
from fc_lsp.embedding.model_source import EMBEDDING, ModelSource
from fc_lsp.embedding.refiner.client import Refiner
from fc_lsp.files import git
from fc_lsp.files.languages import Languages
from fc_lsp.files.tree import Tree
from fc_lsp.files.watch.watcher import start_watcher
from fc_lsp.index.cache import cleanup
from fc_lsp.present.status import refiner_advice
from fc_lsp.settings import Settings, load_settings
from fc_lsp.syntax import semble_parts
from fc_lsp.text import printable
from fc_lsp.workspace.reporting import model_advice

Check = tuple[bool, str]


def run(folder: str) -> int:
    """Search works without any of these, so only settings that the commands refuse make it fail."""
    settings, problems = load_settings()
    print(f"fc-lsp {__version__}, Semble {semble_parts.version()}")
    checks: dict[str, Callable[[], Check]] = {
        "settings": lambda: (not problems, " ".join(problems) or str(storage.config_file())),
        "model": _model,
        "refiner": _refiner,
        "grammars": _grammars,
        "cache": _cache,
        "git": _git,
        "watcher": lambda: _watcher(os.path.realpath(folder), settings),
        "provider": lambda: check_provider(settings.remote),
        "credential": lambda: describe_credential(settings.remote),
    }
    for name, check in checks.items():
        passed, detail = check()
        print(f"{'ok  ' if passed else 'warn'}  {name:<10}  {printable(detail)}", flush=True)
    return 2 if problems else 0


def _model() -> Check:
    models = ModelSource(EMBEDDING)
    models.start(retry=True)
    await_model(models)
    if models.state == "off":
        return True, "off"
    return (
        (True, f"{models.name}, {models.model.dimensions} dimensions")
        if models.model
        else (False, model_advice(models))
    )


def _refiner() -> Check:
    refiner = Refiner()
    refiner.start(retry=True)
    source = refiner.source
    await_model(source, "refiner")
    refiner.close()
    return (False, refiner_advice(source.problem)) if source.state == "missing" else (True, source.name)


def _grammars() -> Check:
    if semble_parts.parser("python"):
        return True, "Semble's grammars load"
    return (
        False,
        "They cannot be unpacked, so definitions are guessed. Set SEMBLE_GRAMMARS_CACHE_DIR to a writable folder.",
    )


def _cache() -> Check:
    folder = storage.cache_dir()
    try:
        storage.make_private_dir(folder)
        with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
            probe.write(bytes(4096))
    except OSError as error:
        return False, f"{folder} cannot be written ({error.strerror}). Fix that, or set FC_LSP_CACHE_DIR."
    return True, f"{folder}, {cleanup.size_of(folder) / 1e6:.0f} MB"


def _git() -> Check:
    program = git.program()
    return bool(program), program or "Not found, so tracked files that match an ignore rule are left out. Install git."


def _watcher(root: str, settings: Settings) -> Check:
    watcher = start_watcher(root, lambda locations: None)
    tree = Tree(root, Languages(semble_parts.language_table(), settings.file_types), settings, watcher, {})
    tree.scan()
    working, problem = watcher.health == "watching", watcher.problem
    watcher.close()
    return (
        working,
        f"{len(tree.listings):,} folders of {root} can be watched" if working else f"Polling instead: {problem}.",
    )
