"""Here `hub` is on SQLite, since connectors touch no SQL."""
from contextlib import ExitStack, closing

import pytest

from hubs import Hub
from servers import server_folder


@pytest.fixture(scope="session")
def server_of():
    """Gives the one server of a type, which starts when it is first asked for."""
    started = {}
    with ExitStack() as stack:
        def server(server_type):
            if server_type not in started:
                folder = stack.enter_context(server_folder())
                started[server_type] = stack.enter_context(closing(server_type(folder)))
            return started[server_type]
        yield server


@pytest.fixture
def hub(request, tmp_path):
    postgres = request.getfixturevalue("postgres") if getattr(request, "param", None) == "postgres" else None
    with closing(Hub(tmp_path / "hub", postgres)) as made:
        yield made


@pytest.fixture
def new_partner(server_of, hub):
    """Makes an adapter of a type, for a role."""
    with ExitStack() as stack:
        def make(kind, role):
            return stack.enter_context(closing(kind(kind.server_type and server_of(kind.server_type), hub, role)))
        yield make
        hub.close()


@pytest.fixture
def partner(request, new_partner):
    """The adapter that `partners.each` gave the test, as the endpoint of a relay."""
    made = new_partner(*request.param)
    made.configure()
    return made
