import contextlib

import pytest
from raw_amqp import Raw
from served import Server


@pytest.fixture
def serve(tmp_path):
    """Starts servers that last for the test. `scenario` is the text of a file for it to play."""
    with contextlib.ExitStack() as servers:

        def start(*arguments, scenario=None, **keywords):
            if scenario is not None:
                file = tmp_path / "served.yaml"
                file.write_text(scenario)
                arguments = (file, *arguments)
            return servers.enter_context(Server(*arguments, **keywords))

        yield start


@pytest.fixture(scope="session")
def shared_server():
    with Server() as running:
        yield running


@pytest.fixture
def server(shared_server):
    """An empty broker, which is reset after the test."""
    yield shared_server
    shared_server.sim("reset")


@pytest.fixture
def connect(shared_server):
    """Opens sockets that last for the test, by default to the shared broker."""
    with contextlib.ExitStack() as sockets:
        yield lambda port=shared_server.port, **options: sockets.enter_context(
            contextlib.closing(Raw(port, **options))
        )
