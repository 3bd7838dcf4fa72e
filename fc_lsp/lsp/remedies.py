"""A message that says what to run must name something that this editor's user can run."""

import re
import shlex
import shutil
import sys
from collections.abc import Mapping
from functools import cache

from fc_lsp.text import printable

_SHELL_OR_EDITOR = "`fc-lsp remote allow` in the folder, or the editor command "
_COMMAND = re.compile(rf"(?:{_SHELL_OR_EDITOR})?`(fc\.\w+)`")


def reworded(message: str, commands: Mapping[str, str]) -> str:
    """`commands` has the editor's own name for some of the server's commands."""
    if "`fc" not in message:
        return message
    message = _COMMAND.sub(lambda found: f"`{commands[found[1]]}`" if found[1] in commands else found[0], message)
    return printable(message.replace("`fc-lsp ", f"`{_program()} "))


@cache
def _program() -> str:
    """An editor may run a server that no shell finds, such as the one that the VS Code extension installs."""
    return "fc-lsp" if shutil.which("fc-lsp") else shlex.join([sys.executable, "-P", "-m", "fc_lsp"])
