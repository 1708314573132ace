"""What tests of several folders share."""
from contextlib import closing

import pytest

from servers import Postgres


@pytest.fixture(scope="session")
def postgres():
    with closing(Postgres("fsync=off")) as server:
        yield server
