import pytest

from tests.support.models import build_model, build_refiner
from tests.support.sandbox import Sandbox
from tests.support.shop import SHOP


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    return build_model(tmp_path_factory.mktemp("model"))


@pytest.fixture(scope="session")
def refiner(tmp_path_factory):
    """Off in a sandbox, unless a test names it in FC_LSP_REFINE_MODEL."""
    return build_refiner(tmp_path_factory.mktemp("refiner"))


@pytest.fixture(scope="session")
def grammars(tmp_path_factory):
    """Unpacking a grammar takes a while, so the tests share them."""
    return tmp_path_factory.mktemp("grammars")


@pytest.fixture
def box(tmp_path, model, grammars):
    sandbox = Sandbox(tmp_path.resolve(), model, grammars)
    yield sandbox
    sandbox.close()


@pytest.fixture(scope="module")
def shop(tmp_path_factory, model, grammars):
    """A ready server on the sample project, for tests that change nothing."""
    sandbox = Sandbox(tmp_path_factory.mktemp("shop").resolve(), model, grammars)
    yield sandbox.serve(SHOP)
    sandbox.close()
