import itertools

import pytest

from tests.deep.common import connect
from tests.support.sandbox import Sandbox
from tests.support.shop import SHOP
from tests.support.windsurf import Windsurf

_SEARCHES = itertools.count()


@pytest.fixture
def service(box):
    """The loopback service, which `box` is set to use. There is no consent yet."""
    with Windsurf() as service:
        connect(box, service)
        yield service


@pytest.fixture(scope="package")
def _shared(tmp_path_factory, model, grammars):
    box = Sandbox(tmp_path_factory.mktemp("deep").resolve(), model, grammars)
    with Windsurf() as box.service:
        connect(box, box.service)
        box.editor = box.serve(SHOP)
        box.editor.execute("fc.allowRemote")
        yield box
        box.close()


@pytest.fixture
def deep(_shared):
    """The sample project with consent, its `editor`, its `service`, and a `query` that was never asked before."""
    _shared.query = "total price of an invoice" + "?" * next(_SEARCHES)
    yield _shared
    (_shared.state / "cooldown.json").unlink(missing_ok=True)
