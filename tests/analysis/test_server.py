"""`brokersim.serve`, and the controls of the server that it gives."""

import json
import os
import select
import socket
import subprocess
import sys
from datetime import timedelta

import numpy as np
import pytest
from test_api import PACKAGE_PATH, scenario

import brokersim

CLUSTER = {"cluster": {"nodes": ["a", "b", "c"]}}


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def states(server):
    return [node["state"] for node in server.request("GET", "/sim/time")["nodes"]]


def test_the_clock_moves_by_text_seconds_and_timedeltas():
    with brokersim.serve(paused=True) as server:
        start = server.time_s
        for by in ("30min", 1.5, np.int64(2), timedelta(hours=1), 1e-5):
            server.advance(by)
        assert server.time_s - start == pytest.approx(5403.50001, abs=1e-7)
        server.set_speed(np.float32(10))
        server.resume()
        state = server.request("GET", "/sim/time")
        assert (state["paused"], state["speed"]) == (False, 10)
        server.reset()
        assert server.time_s < 5000
    assert not is_listening(server.port)


def test_faults_begin_and_end():
    with brokersim.serve(CLUSTER, paused=True) as server:
        assert list(server.nodes) == ["a", "b", "c"]
        server.fault(crash="nodes.a", for_=20)
        server.fault({"freeze": ("nodes.c",), "for": timedelta(minutes=5)})
        assert states(server) == ["down", "running", "silent"]
        server.advance("10min")
        assert states(server) == ["running"] * 3
        with pytest.raises(brokersim.BadInputError, match=r"nodes\.d"):
            server.fault(crash="nodes.d")


def test_simulated_clients_run():
    with brokersim.serve(scenario(duration="1h"), set={"load": 2}, paused=True) as server:
        server.advance("10s")
        # Twenty messages come each second, and twelve can be handled.
        assert server.request("GET", "/api/queues/%2F/q")["messages"] >= 80


def test_definitions_that_change_the_guest_need_a_login(tmp_path):
    users = [{"name": "guest", "password": "p@ss/w", "tags": "administrator"}]
    (tmp_path / "users.json").write_text(json.dumps({"users": users, "queues": []}))
    with brokersim.serve(tmp_path / "users.json", login=("guest", "p@ss/w"), paused=True) as server:
        assert server.url == f"amqp://guest:p%40ss%2Fw@127.0.0.1:{server.port}/%2F"
    with (
        brokersim.serve(tmp_path / "users.json") as server,
        pytest.raises(brokersim.BadInputError, match="`login`"),
    ):
        server.pause()


def test_a_bad_scenario_raises_its_mistake():
    with pytest.raises(brokersim.BadInputError) as raised, brokersim.serve(scenario(queus={})):
        pass
    assert str(raised.value).startswith("scenario['queus']: unknown key")


def test_an_exception_stops_the_server():
    with pytest.raises(KeyboardInterrupt), brokersim.serve() as server:
        raise KeyboardInterrupt
    assert not is_listening(server.port)
    with pytest.raises(brokersim.BrokersimError, match="has stopped"):
        server.advance(1)


def test_the_server_ends_with_a_caller_that_is_killed():
    code = """
import brokersim
with brokersim.serve() as server:
    print(server.pid, flush=True)
    input()"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    command = [sys.executable, "-B", "-c", code]
    with subprocess.Popen(command, env=os.environ | PACKAGE_PATH, **pipes) as caller:
        server = os.pidfd_open(int(caller.stdout.readline()))
        caller.kill()
    assert select.select([server], [], [], 60)[0] == [server]
    os.close(server)
