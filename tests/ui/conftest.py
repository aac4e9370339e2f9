"""Starts `brokersim ui` on a folder, and calls it as the page does."""

import http.client
import json
import os
import subprocess
from pathlib import Path

import pytest


class Ui:
    def __init__(self, folder, page, *words, **environment):
        self.folder = folder
        self.process = subprocess.Popen(
            [os.environ["BROKERSIM"], "ui", *words],
            cwd=folder,
            env={**os.environ, "BROKERSIM_PAGE": str(page), **environment},
            stdout=subprocess.PIPE,
            text=True,
        )
        self.url = self.process.stdout.readline().strip()
        self.port = int(self.url.rstrip("/").rpartition(":")[2])

    def request(self, method, path, body=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        connection.request(method, path, body, headers)
        with connection.getresponse() as response:
            answer = response.status, response.read().decode()
        connection.close()
        return answer

    def ask(self, route, job="test", **arguments):
        """One request, whose answer may be the progress."""
        status, text = self.request("POST", f"/ui/{route}", json.dumps({"job": job, **arguments}))
        assert status in (200, 202), text
        return json.loads(text)

    def finish(self, route, **arguments):
        while "progress" in (answer := self.ask(route, **arguments)):
            pass
        return answer

    def call(self, route, **arguments):
        answer = self.finish(route, **arguments)
        assert "result" in answer, answer
        return answer["result"]

    def fail(self, route, **arguments):
        return self.finish(route, **arguments)["failure"]

    def workers(self):
        pid = self.process.pid
        children = []
        for stat in Path("/proc").glob("[0-9]*/stat"):
            try:
                if int(stat.read_text().rpartition(")")[2].split()[1]) == pid:
                    children.append(int(stat.parent.name))
            except OSError:
                continue
        return children


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "mine").mkdir()
    return tmp_path / "mine"


@pytest.fixture
def start(tmp_path, folder):
    page = tmp_path / "page"
    page.mkdir()
    (page / "index.html").write_text("the page")
    servers = []

    def start(*words, **environment):
        servers.append(Ui(folder, page, *words, **environment))
        return servers[-1]

    yield start
    for server in servers:
        was_running = server.process.poll() is None
        server.process.terminate()
        server.process.communicate()
        assert server.process.returncode == 0 or not was_running


@pytest.fixture
def ui(start):
    return start("--no-open", "--port", "0")


@pytest.fixture
def brokersim(folder):
    """Runs a command in the folder. No plot is drawn, which would take seconds."""

    def run(*words, status=0):
        done = subprocess.run(
            [os.environ["BROKERSIM"], *words],
            cwd=folder,
            env={**os.environ, "BROKERSIM_PYTHON": "/bin/false"},
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout if status < 2 else done.stderr

    return run
