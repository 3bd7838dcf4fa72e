import pytest

from tests.pasted.project import FILES
from tests.support.sandbox import Sandbox


@pytest.fixture(scope="package")
def editor(tmp_path_factory, model, grammars):
    sandbox = Sandbox(tmp_path_factory.mktemp("pasted").resolve(), model, grammars)
    yield sandbox.serve(FILES)
    sandbox.close()
