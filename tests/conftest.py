"""What tests of several folders share. A test that takes `hub` runs on SQLite and on PostgreSQL."""
from contextlib import closing

import pytest

from hubs import Hub
from servers import Postgres, Sink


@pytest.fixture(scope="session")
def postgres():
    with closing(Postgres("fsync=off")) as server:
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def new_hub(request, tmp_path):
    hubs = []

    def make(**options):
        server = request.getfixturevalue("postgres") if request.param == "postgres" else None
        hubs.append(Hub(tmp_path / f"hub{len(hubs)}", server, **options))
        return hubs[-1]
    yield make
    for made in hubs:
        made.close()
        if made.postgres:
            made.postgres.drop_database(made.store)


@pytest.fixture
def hub(new_hub):
    return new_hub()


@pytest.fixture
def sink():
    with closing(Sink()) as server:
        yield server
