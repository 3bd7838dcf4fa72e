"""What every editor's tests need. `OTHER_SERVER`, `give_up` and `require` are for importing."""

import os
import shutil
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.support.shop import SHOP
from tests.support.windsurf import Windsurf

OTHER_SERVER = [sys.executable, str(Path(__file__).with_name("other_server.py"))]


def give_up(reason):
    """Skips the test, or fails it where all editors must be tested."""
    (pytest.fail if os.environ.get("FC_LSP_REQUIRE_EDITORS") == "1" else pytest.skip)(reason)


def require(program):
    return shutil.which(program) or give_up(f"{program} is not on PATH")


@pytest.fixture
def installed(box):
    """The only `fc-lsp` on the sandbox's PATH, as a link that a test may remove."""
    link = box.home / "bin/fc-lsp"
    link.parent.mkdir()
    link.symlink_to(Path(sysconfig.get_path("scripts"), "fc-lsp"))
    others = [folder for folder in box.env["PATH"].split(os.pathsep) if not shutil.which("fc-lsp", path=folder)]
    box.env["PATH"] = os.pathsep.join([str(link.parent), *others])
    return link


@pytest.fixture
def service(box):
    """The loopback stand-in for SWE-grep, with the sandbox pointed at it under a fake key."""
    with Windsurf() as windsurf:
        box.env |= windsurf.env
        yield windsurf


@pytest.fixture
def project(box, installed, service):
    """The sandbox, ready for an editor: the sample shop in a git repository, `fc-lsp`, and the service."""
    box.write(SHOP)
    box.git("init")
    return box
