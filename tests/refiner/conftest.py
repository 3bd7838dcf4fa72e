import random
import shutil

import pytest

from tests.support.shop import SHOP
from tests.trust.common import project


@pytest.fixture
def box(box, refiner):
    """With a project, and a copy of the refiner in `box.refiner`."""
    box.refiner = shutil.copytree(refiner, box.home / "refiner")
    box.env["FC_LSP_REFINE_MODEL"] = str(box.refiner)
    box.write(SHOP | project(random.Random(0), 20))
    return box
