"""One browser for each worker, and for each test a hub on SQLite and a page that must log no error."""
from contextlib import closing

import pytest

from hubs import Hub
from pages import Page, start_browser


@pytest.fixture(scope="session")
def browser():
    with start_browser() as driver:
        yield driver


@pytest.fixture
def hub(tmp_path):
    with closing(Hub(tmp_path / "hub")) as made:
        yield made


@pytest.fixture
def page(browser, hub):
    """It asks for `hub` so as to close before that does."""
    opened = Page(browser)
    yield opened
    assert opened.close() == []
