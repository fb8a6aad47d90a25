import threading

import pytest
from fastapi.testclient import TestClient

from tunekin import Library
from tunekin.web.app import create_app
from tunekin.web.server import Server


@pytest.fixture
def connect():
    """Makes an in-process client of a library's application."""
    return lambda *arguments: TestClient(create_app(*arguments), base_url="http://localhost")


@pytest.fixture
def client(connect, library):
    return connect(library)


@pytest.fixture
def empty(tmp_path):
    with Library(tmp_path / "empty") as library:
        yield library


@pytest.fixture
def rock(library):
    return library.resolve("rock study 1")


@pytest.fixture
def serve():
    """Starts a server for a library on a free loopback port, until the test ends."""
    started = []

    def start(library, *folders, **options):
        server = Server(library, **options)
        started.append((server, threading.Thread(target=server.run, args=[folders])))
        started[-1][1].start()
        return server

    yield start
    for server, thread in started:
        server.stop()
        thread.join()
