"""The fixture `brokersim_server`. pytest finds it wherever the package is installed."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import Any

import pytest

from brokersim.program import Scenario
from brokersim.server import Server, serve


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        "brokersim(scenario, **options): what brokersim_server starts with, as in brokersim.serve",
    )


@pytest.fixture
def brokersim_server(request: pytest.FixtureRequest) -> Iterator[Server]:
    """A fresh simulated RabbitMQ for one test, with `url`, `advance()` and `fault()`.

    `@pytest.mark.brokersim("definitions.json")` starts it from definitions or a scenario. That
    path is relative to the test's file.
    """
    marker = request.node.get_closest_marker("brokersim") or pytest.mark.brokersim.mark

    def start(scenario: Scenario | None = None, **options: Any) -> AbstractContextManager[Server]:
        if isinstance(scenario, str | os.PathLike):
            scenario = request.path.parent / scenario
        return serve(scenario, **options)

    with start(*marker.args, **marker.kwargs) as server:
        yield server
