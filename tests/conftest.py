"""What tests of several folders share. A test that takes `hub` runs on SQLite and on PostgreSQL."""
from contextlib import closing

import pytest
from xdist.scheduler import LoadScopeScheduling

from hubs import Hub
from servers import Postgres, Sink, memory_folder
from support import THOROUGH


# Without THOROUGH=1, only these files' tests take their turn on PostgreSQL too. They reach most kinds of query.
ALWAYS_ON_BOTH_STORES = ("test_store.py", "test_plans.py", "test_releases.py", "test_backlogs.py", "_api.py")


def is_only_thorough(item):
    on_postgres = hasattr(item, "callspec") and item.callspec.params.get("new_hub") == "postgres"
    return item.get_closest_marker("thorough") or (on_postgres and not item.path.name.endswith(ALWAYS_ON_BOTH_STORES))


def pytest_collection_modifyitems(config, items):
    if not THOROUGH:
        config.hook.pytest_deselected(items=list(filter(is_only_thorough, items)))
        items[:] = [item for item in items if not is_only_thorough(item)]


class Scheduling(LoadScopeScheduling):
    """Deals the tests out one at a time, so that no worker is left with a run of long ones. Where a worker must
    first start a browser or a server it takes a whole file, so that fewer workers do."""

    def _split_scope(self, nodeid):
        return nodeid.partition("::")[0] if nodeid.startswith(("tests/browser/", "tests/connectors/")) else nodeid


def pytest_xdist_make_scheduler(config, log):
    return Scheduling(config, log)


@pytest.fixture(scope="session")
def postgres():
    with closing(Postgres("fsync=off", "full_page_writes=off", "max_wal_size=128MB", parent=memory_folder())) as server:
        yield server


@pytest.fixture(scope="session")
def postgres_tables(postgres, tmp_path_factory):
    """A store that has only its tables. To copy it takes a fifth of the time that it takes to make them."""
    hub = Hub(tmp_path_factory.mktemp("tables"), postgres)
    hub.configure("unused: {kind: relay, to: out}")
    hub.make_tables()
    return hub.store


@pytest.fixture(params=["sqlite", "postgres"])
def new_hub(request, tmp_path):
    """On PostgreSQL a hub starts with its tables made, unless it is another program or the test is `empty_store`."""
    hubs = []

    def make(**options):
        if request.param == "postgres":
            options["postgres"] = request.getfixturevalue("postgres")
            if "program" not in options and not request.node.get_closest_marker("empty_store"):
                options["like"] = request.getfixturevalue("postgres_tables")
        hubs.append(Hub(tmp_path / f"hub{len(hubs)}", **options))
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
