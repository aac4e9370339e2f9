"""Starting and stopping `serve`, and what it can be given."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pika
import pytest
from served import PATIENCE_S

ROOT = Path(__file__).parents[2]


def run(*arguments, **keywords):
    command = [os.environ["BROKERSIM"], "serve", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S, **keywords)


def test_the_example_of_the_manual(tmp_path):
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/serve.md").read_text(), re.DOTALL)[1]
    (tmp_path / "test_example.py").write_text(example)
    (tmp_path / "brokersim").symlink_to(Path(os.environ["BROKERSIM"]).resolve())
    environment = {"PATH": str(tmp_path), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path, env=environment, check=True)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_closes_the_connections_and_ends_it_well(serve, how):
    server = serve()
    connection = pika.BlockingConnection(pika.URLParameters(server.urls["amqp_url"]))
    server.stop(how)
    with pytest.raises(pika.exceptions.ConnectionClosedByBroker, match=r"320.*shutdown"):
        connection.sleep(PATIENCE_S)


def test_nodes_have_ports_in_a_row(serve):
    server = serve("--set", "cluster.nodes=[a, b, c]")
    assert server.ports == {"a": server.port, "b": server.port + 1, "c": server.port + 2}
    assert server.urls["pid"] == server.process.pid


@pytest.mark.parametrize(
    ("option", "other"), [("--port", "--http-port"), ("--http-port", "--port")]
)
def test_a_port_in_use(option, other):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = run(option, port, other, 0)
    assert (result.returncode, result.stdout) == (3, "")
    assert re.search(f"{port}.*in use.*choose another with {option},", result.stderr)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["missing.yaml"], "missing.yaml"),
        (["--host", "anywhere"], "--host anywhere: is no IP address"),
        (["--memory-limit", "lots"], "--memory-limit"),
        (["--variant", "other"], "no variant"),
        (["--set", "cluster.nodez=[a]"], "nodes"),
    ],
)
def test_bad_input(arguments, complaint, tmp_path):
    result = run("--port", 0, *arguments, cwd=tmp_path)
    assert (result.returncode, result.stdout) == (2, "")
    assert complaint in result.stderr


def test_it_ends_at_until_and_names_what_it_has_no_use_for():
    scenario = "duration: 1ms\nqueues: {q: {}}\nexpect: [total.lost > 0]"
    result = run("-", "--port", 0, "--until", "20ms", input=scenario)
    assert result.returncode == 0
    assert json.loads(result.stdout)["port"] > 0
    assert "`duration`, `expect`" in " ".join(result.stderr.split())


def test_a_run_that_passes_a_limit_ends_with_the_cause():
    scenario = "queues: {q: {}}\nproducers: {p: {routing_key: q, rate: 100000/s}}"
    result = run("-", "--port", 0, "--set", "limits.live_messages=1000", input=scenario)
    assert result.returncode == 3
    assert "limits.live_messages" in result.stderr


MANIFEST = """
apiVersion: rabbitmq.com/v1beta1
kind: Queue
metadata: {name: orders}
spec: {name: orders, durable: true, rabbitmqClusterReference: {name: shop}}
"""
EXPORT = json.dumps({"queues": [{"name": "orders", "vhost": "/", "durable": True}]})


@pytest.mark.parametrize(
    ("name", "text", "given"),
    [
        ("my export: 1.json", EXPORT, "my export: 1.json"),
        ("queue.yaml", MANIFEST, "queue.yaml"),
        ("queue.yaml", MANIFEST, "./"),
    ],
)
def test_definitions_give_a_topology_and_no_clients(serve, tmp_path, name, text, given):
    (tmp_path / name).write_text(text)
    server = serve(given, cwd=tmp_path)
    server.advance("1min")
    queue = server.channel().queue_declare("orders", passive=True).method
    assert (queue.message_count, queue.consumer_count) == (0, 0)
