"""Starts `brokersim serve`, and talks to it."""

import base64
import json
import os
import signal
import subprocess
import time
import urllib.error
import urllib.request

import pika

# Only a test that has failed waits this long.
PATIENCE_S = 60


def wait_for(condition):
    """Its first true value."""
    deadline = time.monotonic() + PATIENCE_S
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.002)
    return value


class Server:
    """On free ports of loopback. The keywords go to Popen."""

    def __init__(self, *arguments, **keywords):
        command = [os.environ["BROKERSIM"], "serve", "--port", "0", *map(str, arguments)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **keywords)
        self.urls = json.loads(self.process.stdout.readline())
        self.port = self.urls["port"]
        self.http_port = self.urls["http_port"]
        self.ports = {node["name"]: node["port"] for node in self.urls["nodes"]}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self, how=signal.SIGTERM):
        """It must end well, which under sanitizers includes the check for leaks."""
        if self.process.stdout.closed:
            return
        self.process.send_signal(how)
        try:
            assert self.process.wait(PATIENCE_S) == 0
        finally:
            self.process.kill()
            self.process.stdout.close()

    def connect(self, node=None, **parameters):
        port = self.ports[node] if node else self.port
        return pika.BlockingConnection(pika.ConnectionParameters("127.0.0.1", port, **parameters))

    def channel(self, node=None, **parameters):
        return self.connect(node, **parameters).channel()

    def request(self, method, path, body=None, login="guest:guest", headers=()):
        """The status, and the answer's JSON or None. A body of bytes goes as it is."""
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        request = urllib.request.Request(self.urls["http_url"] + path, data, dict(headers))
        request.method = method
        if login:
            request.add_header("Authorization", b"Basic " + base64.b64encode(login.encode()))
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            response = opener.open(request, timeout=PATIENCE_S)
        except urllib.error.HTTPError as refusal:
            response = refusal
        with response:
            text = response.read()
            is_json = text and response.headers.get_content_type() == "application/json"
            return response.status, json.loads(text) if is_json else None

    def sim(self, route="time", body=None):
        """The state after a /sim/ request, which must succeed."""
        status, state = self.request("GET" if route == "time" else "POST", f"/sim/{route}", body)
        assert status == 200, state
        return state

    def advance(self, by):
        return self.sim("advance", {"by": by})
