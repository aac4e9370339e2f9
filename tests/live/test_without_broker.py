"""What `live` and `calibrate` do before a broker has answered. Every socket here is the test's."""

import os
import socket
import subprocess
import threading

import pytest

PASSWORD = "hunter2"
SCENARIO = """
duration: 1s
queues: {q: {}}
producers: {p: {routing_key: q, rate: 10/s}}
consumers: {c: {queue: q}}
"""


def brokersim(*arguments, **environment):
    inherited = {name: value for name, value in os.environ.items() if name != "BROKERSIM_URL"}
    done = subprocess.run(
        [os.environ["BROKERSIM"], *map(str, arguments)],
        capture_output=True,
        text=True,
        env=inherited | environment,
        timeout=60,
    )
    if "libssl-dev" in done.stderr:
        assert done.returncode == 3
        pytest.skip("built without OpenSSL")
    assert PASSWORD not in done.stdout + done.stderr
    return done.returncode, done.stderr


@pytest.fixture
def scenario(tmp_path):
    path = tmp_path / "test.yaml"
    path.write_text(SCENARIO)
    return path


@pytest.fixture
def port():
    """Bound, so that it is nobody else's, and not yet listening."""
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield bound


def url(bound, scheme="amqp"):
    return f"{scheme}://me:{PASSWORD}@127.0.0.1:{bound.getsockname()[1]}"


def test_there_is_no_default_broker(scenario):
    status, message = brokersim("live", scenario)
    assert status == 2
    assert "no default" in message


@pytest.mark.parametrize(
    "shape",
    [
        "http://me:{password}@127.0.0.1:{port}",
        "amqp://me:{password}@:{port}",
        "amqp://me:{password}/x@127.0.0.1:{port}",
        "amqp://me:{password}@127.0.0.1:{port}/?heartbeat=1",
    ],
)
def test_a_bad_url_is_refused_without_being_quoted(scenario, port, shape):
    bad = shape.format(password=PASSWORD, port=port.getsockname()[1])
    status, message = brokersim("live", scenario, "--url", bad)
    assert status == 2
    assert "not the URL of a broker" in message


def test_a_url_in_the_wrong_place_is_not_echoed(scenario, port):
    for arguments in ([url(port)], [scenario, url(port)]):
        status, message = brokersim("live", *arguments)
        assert status == 2
        assert "***@127.0.0.1" in message
    assert "did you mean --url?" in brokersim("live", scenario, f"--uri={url(port)}")[1]


def test_calibrate_replaces_no_file_but_a_profile(scenario, port):
    status, message = brokersim("calibrate", "--url", url(port), "-o", scenario)
    assert status == 2
    assert "is not a profile" in message
    assert scenario.read_text() == SCENARIO


def test_a_failed_calibration_keeps_the_old_profile(tmp_path, port):
    old = tmp_path / "ours.yaml"
    old.write_text("cores: 2\n")
    status, message = brokersim("calibrate", "--url", url(port), "-o", old)
    assert status == 3
    assert "cannot connect" in message
    assert old.read_text() == "cores: 2\n"


@pytest.mark.parametrize(
    ("setting", "name"),
    [
        ("timeline=[{at: 0.5s, crash: nodes.rabbit}]", "crash nodes.rabbit"),
        ("timeline=[{at: 0.5s, alarm: memory}]", "alarm"),
        ("timeline=[{at: 0.5s, drain: nodes.rabbit}]", "drain nodes.rabbit"),
        ("timeline=[{at: 0.5s, rebalance: all}]", "rebalance all"),
        ("cluster={nodes: [a, b, c]}", "cluster"),
        ("broker.memory_limit=1GB", "broker.memory_limit"),
        ("broker.connection_max=5", "broker.connection_max"),
        ("broker.consumer_timeout=1min", "broker.consumer_timeout"),
        ("dispatch=least-unacked", "least-unacked"),
        ("consumers.c.heartbeat=1.5s", "heartbeat of c"),
        ("consumers.c.count=1001", "1000 client instances"),
        (f"producers.p.routing_key={'k' * 221}", "220 bytes"),
        ("topics={t: {partitions: 1}}", "topics.t"),
    ],
)
def test_what_cannot_be_done_for_real_is_refused_by_name(scenario, port, setting, name):
    status, message = brokersim("live", scenario, "--url", url(port), "--set", setting)
    assert status == 2
    assert name in message


def test_a_closed_port_is_an_error_and_writes_nothing(scenario, port, tmp_path):
    status, message = brokersim("live", scenario, "-o", tmp_path / "out", BROKERSIM_URL=url(port))
    assert status == 3
    assert "cannot connect to 127.0.0.1" in message
    assert not (tmp_path / "out").exists()


def test_a_silent_server_is_given_up(scenario, port):
    port.listen()
    status, message = brokersim("live", scenario, "--url", url(port), "--timeout", "1s")
    assert status == 3
    assert "no answer in 1s" in message


def test_another_protocol_is_recognised(scenario, port):
    def answer():
        with port.accept()[0] as client:
            client.recv(8)
            client.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")

    port.listen()
    threading.Thread(target=answer, daemon=True).start()
    status, message = brokersim("live", scenario, "--url", url(port))
    assert status == 3
    assert "does not speak AMQP" in message


def test_tls_needs_its_authorities(scenario, port):
    status, message = brokersim("live", scenario, "--url", url(port, "amqps"), "--ca-file", "none")
    assert status == 2
    assert "there is no file none" in message
