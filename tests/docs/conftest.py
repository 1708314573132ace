from contextlib import closing

import pytest

from machine import Machine


@pytest.fixture
def machine(tmp_path):
    with closing(Machine(tmp_path)) as made:
        yield made
