"""Real clients against `brokersim serve`: ./dev clients. CI does not collect this file.

With RABBITMQ_PORT, they run against a throwaway RabbitMQ on that port instead.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
sys.path += [str(HERE.parent), str(HERE.parents[1] / "differential")]
from real_broker import Broker  # noqa: E402
from served import Server  # noqa: E402

CACHE = Path(os.environ.get("CLIENTS_CACHE", HERE.parents[2] / "build" / "clients"))
# These tests of the clients' own suites pass on RabbitMQ 4.2.5, and fail with no server.
LISTED = (HERE / "passes-on-rabbitmq.txt").read_text().splitlines()
JARS = ":".join(f"/usr/share/java/{jar}.jar" for jar in ("amqp-client", "slf4j-api", "slf4j-nop"))
TUTORIALS = """\
hello: Hello World!
work: 2
work: 3
work: 1 again
fanout: news end
fanout: news end
direct: error end
direct: info end
topic: kern.error end
topic: kern.error kern.a.error end
rpc: call-1 144
"""


@pytest.fixture(scope="module")
def broker():
    if port := os.environ.get("RABBITMQ_PORT"):
        yield Broker(int(port))
        return
    with Server() as server:
        yield Broker(server.port, http_port=server.http_port)


@pytest.fixture
def url(broker):
    with broker.fresh_vhost() as vhost:
        yield f"amqp://guest:guest@127.0.0.1:{broker.port}/{vhost}"


def output(*command, **environment):
    done = subprocess.run(
        command, capture_output=True, text=True, timeout=300, cwd=HERE, env=os.environ | environment
    )
    print(done.stdout, done.stderr)
    return done.stdout


@pytest.mark.parametrize(
    "command",
    [("java", "-cp", JARS, "Tutorials.java"), ("php", "tutorials.php"), ("ruby", "tutorials.rb")],
    ids=lambda command: command[0],
)
def test_the_six_tutorials(url, command):
    assert output(*command, url) == TUTORIALS


def test_a_celery_worker_retries(url):
    command = [sys.executable, "-B", "-m", "celery", "-A", "celery_tasks", "worker", "-c", "2"]
    with subprocess.Popen(command, cwd=HERE, env=os.environ | {"AMQP_URL": url}) as worker:
        try:
            printed = output(sys.executable, "-B", "celery_tasks.py", AMQP_URL=url)
        finally:
            worker.terminate()
    results = ["done after 0 retries", "done after 2 retries", "no luck", "{'ok': 'pong'}"]
    assert printed.splitlines() == results


@pytest.fixture(scope="module")
def go_suite():
    program = CACHE / "amqp091.test"
    if not program.exists():
        build = ["go", "test", "-c", "-tags", "integration", "-o", program]
        paths = {"GO111MODULE": "off", "GOPATH": "/usr/share/gocode", "GOCACHE": str(CACHE / "go")}
        output(*build, "github.com/rabbitmq/amqp091-go", **paths)
    return program


@pytest.mark.parametrize("name", [line.split()[1] for line in LISTED if line.startswith("amqp091")])
def test_the_go_suite(url, go_suite, name):
    assert f"--- PASS: {name} " in output(go_suite, "-test.v", f"-test.run=^{name}$", AMQP_URL=url)


@pytest.mark.parametrize("suite", ["channel_api", "callback_api"])
def test_the_node_suite(url, suite, tmp_path):
    modules, report = CACHE / "node_modules", tmp_path / "report.json"
    if not modules.exists():
        output("npm", "install", "--prefix", CACHE, "amqplib@0.10.9", "mocha@9", "claire")
    options = f"--ui tdd --exit --timeout 10000 --reporter json --reporter-option output={report}"
    output(modules / ".bin/mocha", *options.split(), modules / f"amqplib/test/{suite}.js", URL=url)
    lead = f"amqplib {suite}: "
    passed = {lead + test["fullTitle"] for test in json.loads(report.read_text())["passes"]}
    assert {line for line in LISTED if line.startswith(lead)} - passed == set()
