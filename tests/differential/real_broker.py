"""A throwaway RabbitMQ node on loopback."""

from __future__ import annotations

import base64
import json
import os
import signal
import socket
import subprocess
import time
import urllib.error
import urllib.parse
import urllib.request
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from amqp_client import HOST, PASSWORD, TIMEOUT, USER, Connection, Table
from pika import spec

LAUNCHER = Path(__file__).with_name("node")
START_TIMEOUT = 120.0
RECOVERY = 3.0  # seconds for quorum queues to replay their logs after a restart


@dataclass
class Broker:
    port: int
    prefix: Path | None = None
    probe_vhost: str = ""
    http_port: int | None = None  # a throwaway node has it 10000 above the other

    def http(self, verb: str, *path: str, body: Table | None = None) -> bytes:
        tail = "/".join(urllib.parse.quote(part, safe="") for part in path)
        login = base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
        request = urllib.request.Request(
            f"http://{HOST}:{self.http_port or self.port + 10000}/api/{tail}",
            json.dumps(body or {}).encode() if verb == "PUT" else None,
            {"Authorization": f"Basic {login}", "Content-Type": "application/json"},
            method=verb,
        )
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(request, timeout=TIMEOUT) as response:
            return bytes(response.read())

    @contextmanager
    def fresh_vhost(self) -> Iterator[str]:
        name = f"conformance-{uuid.uuid4().hex[:12]}"
        self.http("PUT", "vhosts", name)
        try:
            everything = dict.fromkeys(("configure", "write", "read"), ".*")
            self.http("PUT", "permissions", name, USER, body=everything)
            yield name
        finally:
            self.http("DELETE", "vhosts", name)

    def control(self, verb: str) -> None:
        environment = os.environ | {"RABBITMQ_PREFIX": str(self.prefix)}
        command = [str(LAUNCHER), verb, str(self.port)]
        subprocess.run(command, env=environment, check=True, stdout=subprocess.DEVNULL)

    def restart(self) -> None:
        self.control("stop")
        self.control("start")
        deadline = time.monotonic() + START_TIMEOUT
        while True:
            try:
                Connection(self.port, self.probe_vhost).close()
                self.http("GET", "vhosts", self.probe_vhost)
                break
            except OSError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.5)
        time.sleep(RECOVERY)


@contextmanager
def throwaway_broker(prefix: Path, port: int, version: str) -> Iterator[Broker]:
    """Start a node with no data, check that it is of that version, and wipe it afterwards."""
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((HOST, port))
        except OSError as error:
            raise SystemExit(f"port {port} is taken; choose another with --port") from error
    broker = Broker(port, prefix)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the node is still wiped
    try:
        broker.control("start")
        actual = json.loads(broker.http("GET", "overview"))["rabbitmq_version"]
        if not actual.startswith(f"{version}."):
            raise SystemExit(f"{prefix} holds RabbitMQ {actual}, but the scripts are for {version}")
        with broker.fresh_vhost() as broker.probe_vhost:
            with closing(Connection(port, broker.probe_vhost)) as connection:
                connection.channel(1)
                quorum = {"x-queue-type": "quorum"}
                declare = spec.Queue.Declare(queue="probe", durable=True, arguments=quorum)
                connection.call(1, declare)
            yield broker
    finally:
        broker.control("wipe")
