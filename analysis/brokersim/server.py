"""A running `brokersim serve`, and the controls of its clock and its faults."""

import base64
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from datetime import timedelta
from typing import Any
from urllib.parse import quote

from brokersim import yaml_text
from brokersim.errors import BadInputError, BrokersimError
from brokersim.program import Command, Folder, Scenario, options, started

# A user and a password.
Login = tuple[str, str]
# Text such as "30min", or a number of seconds.
Duration = str | float | timedelta


def duration_text(duration: Duration) -> str:
    value = yaml_text.without_numpy(duration)
    if isinstance(value, int | float):
        return f"{value:.9f}s"
    return value if isinstance(value, str) else yaml_text.scalar(value, "a duration")


class Server:
    """A broker on loopback. Each control returns when it has taken effect."""

    def __init__(self, command: Command, announced: Mapping[str, Any], login: Login) -> None:
        def with_login(url: str) -> str:
            user = ":".join(quote(part, safe="") for part in login)
            return f"amqp://{user}@{url.rpartition('@')[2]}"

        self._login = login
        self._process = command.process
        #: For an AMQP client, with the login: amqp://guest:guest@127.0.0.1:PORT/%2F.
        self.url = with_login(announced["amqp_url"])
        #: Of the management API and the page.
        self.http_url: str = announced["http_url"]
        self.host: str = announced["host"]
        self.pid = command.process.pid
        self.port: int = announced["port"]
        self.http_port: int = announced["http_port"]
        #: The AMQP URL of each node, by its name.
        self.nodes: dict[str, str] = {
            node["name"]: with_login(node["amqp_url"]) for node in announced["nodes"]
        }

    def __repr__(self) -> str:
        return f"<brokersim serve on {self.host}:{self.port}, and {self.http_url}>"

    @property
    def time_s(self) -> float:
        """The virtual time."""
        return float(self.request("GET", "/sim/time")["time_s"])

    def advance(self, by: Duration) -> None:
        """Moves the clock on. TTLs, delays and timeouts fire in order on the way."""
        self.request("POST", "/sim/advance", {"by": duration_text(by)})

    def pause(self) -> None:
        """Stops the clock, so that only `advance` moves it."""
        self.request("POST", "/sim/pause")

    def resume(self) -> None:
        self.request("POST", "/sim/resume")

    def set_speed(self, speed: float) -> None:
        """In virtual seconds for each real one."""
        self.request("POST", "/sim/speed", {"speed": speed})

    def reset(self) -> None:
        """Closes every connection, and starts again from time zero."""
        self.request("POST", "/sim/reset")

    def fault(self, entry: Mapping[str, Any] | None = None, /, **keys: Any) -> None:
        """Applies an entry of a scenario's timeline: `fault(crash="nodes.a", for_="20s")`."""
        whole = {**(entry or {}), **{key.removesuffix("_"): value for key, value in keys.items()}}
        times = {key: duration_text(whole[key]) for key in ("at", "for") if key in whole}
        self.request("POST", "/sim/timeline", whole | times)

    def request(self, method: str, path: str, body: Any = None) -> Any:
        """Calls /sim/ or the management API, as in `request("GET", "/api/queues/%2F/work")`."""
        from http.client import HTTPConnection, HTTPException  # slow to import

        login = base64.b64encode(":".join(self._login).encode()).decode()
        headers = {"Authorization": f"Basic {login}", "Content-Type": "application/json"}
        sent = None if body is None else json.dumps(body, default=json_value)
        try:
            with closing(HTTPConnection(self.host, self.http_port)) as connection:
                connection.request(method, path, sent, headers)
                response = connection.getresponse()
                text = response.read()
        except (OSError, HTTPException) as error:
            cause = error if self._process.poll() is None else "the server has stopped"
            raise BrokersimError(f"{method} {path}: {cause}") from error
        answer = json.loads(text) if text else None
        if response.status == 401:
            remedy = "give an administrator's user and password as `login`"
            raise BadInputError(f"{method} {path}: {self._login[0]} is refused; {remedy}")
        if response.status >= 400:
            reason = answer.get("reason") if isinstance(answer, dict) else response.reason
            kind = BadInputError if response.status < 500 else BrokersimError
            raise kind(f"{method} {path}: {reason}")
        return answer


def json_value(value: Any) -> Any:
    if yaml_text.is_list(value):
        return yaml_text.items_of(value)
    if hasattr(value, "dtype"):
        return yaml_text.without_numpy(value)
    return yaml_text.scalar(value, "the request")


@contextmanager
def serve(
    scenario: Scenario | None = None,
    *,
    variant: str | None = None,
    set: Mapping[str, Any] | None = None,
    seed: int | None = None,
    paused: bool = False,
    login: Login = ("guest", "guest"),
    port: int = 0,
    http_port: int | None = None,
    memory_limit: int | str | None = None,
    output: Folder | None = None,
) -> Iterator[Server]:
    """Starts a broker on free ports, for the length of a `with` block.

    It is empty, or has what a definitions file or a scenario holds. `output` names a result folder
    to write when it stops. `login` is for the URLs and the controls, which need an administrator.
    The other keywords are the options of `brokersim serve`.
    """
    folder = None if output is None else os.fspath(output)
    own = options(variant=variant, set=set, seed=seed, memory_limit=memory_limit, output=folder)
    with started(["serve", *options(port=port, http_port=http_port), *own], scenario) as command:
        line = command.output.readline()
        if not line:
            raise command.failure()
        server = Server(command, json.loads(line), login)
        if paused:
            server.pause()
        yield server
        command.process.terminate()
        command.output.read()
        if command.process.wait() not in (0, 1):
            raise command.failure()
