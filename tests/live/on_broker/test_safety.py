"""A live run leaves the broker as it found it, and ends clearly whatever goes wrong."""

import json
import os
import select
import signal
import time
import urllib.parse

import pytest

ENDLESS = """
duration: 10min
exchanges: {x: {type: fanout}}
queues: {q: {}, safe: {type: quorum}}
bindings: [{source: x, destination: q}]
producers: {p: {exchange: x, rate: 100/s}}
consumers: {c: {queue: q}}
"""
BRIEF = "duration: 0.5s\nqueues: {q: {}}\nproducers: {p: {routing_key: q, messages: 5}}\n"


def start_endless(host, *arguments):
    process = host.start_live(ENDLESS, *arguments)
    host.await_binding()
    return process


def test_queues_of_the_same_names_are_left_alone(host):
    api = host.broker.api
    for queue in ("work", "elsewhere"):
        api(f"queues/{host.name}/{queue}", {"durable": True})
    api(f"bindings/{host.name}/e/amq.topic/q/elsewhere", {"routing_key": "#"}, "POST")
    message = {"routing_key": "work", "payload": "theirs", "payload_encoding": "string"}
    api(f"exchanges/{host.name}/amq.default/publish", message | {"properties": {}}, "POST")

    scenario = """
duration: 1s
queues:
  work: {}
  brief: {arguments: {x-message-ttl: 0, x-dead-letter-exchange: ""}}
bindings: [{source: amq.topic, destination: brief, routing_key: "#"}]
producers:
  by-name: {routing_key: {cycle: [work, elsewhere]}, messages: 10, headers: {BCC: [elsewhere]}}
  by-death: {exchange: amq.topic, routing_key: elsewhere, messages: 10}
consumers: {c: {queue: work}}
timeline: [{at: 0.8s, delete: queues.work}]
"""
    host.finish(host.start_live(scenario))

    assert host.names() == ["elsewhere", "work"]
    assert host.contents("work") == ["theirs"]
    assert host.contents("elsewhere") == []


@pytest.mark.parametrize("sign", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_cleans_up(host, sign):
    process = start_endless(host)
    assert len(host.names()) == 3
    process.send_signal(sign)
    assert "interrupted" in host.finish(process, status=3)
    assert host.names() == []


def test_what_a_killed_run_leaves_goes_by_itself(host):
    start_endless(host).kill()
    assert len({name.split(".")[0] for name in host.names()}) == 1
    queues = host.queues()
    assert [queue["arguments"]["x-expires"] for queue in queues] == [660_200, 660_200]
    # As the expiry would.
    for queue in queues:
        host.broker.api(f"queues/{host.name}/{queue['name']}", method="DELETE")
    assert host.names() == []


def test_a_refused_login(host):
    wrong = host.url.replace(host.password, host.password + "x")
    assert "refused the login" in host.finish(host.start_live(BRIEF, url=wrong), status=3)
    assert "not found" in host.finish(host.start_live(BRIEF, url=host.url + "x"), status=3)


def test_a_refused_declaration_undoes_the_earlier_ones(host):
    rights = {"configure": r"\.(x|q)$", "write": ".*", "read": ".*"}
    host.broker.api(f"permissions/{host.name}/tester", rights)
    message = host.finish(host.start_live(ENDLESS), status=3)
    assert "refused to declare the queue safe" in message
    assert "is deleted" in message
    assert host.names() == []


def test_lost_connections(host):
    process = host.start_live(ENDLESS)
    for connection in host.await_clients(2):
        if connection["client_properties"]["connection_name"].endswith(" c"):
            name = urllib.parse.quote(connection["name"])
            host.broker.api(f"connections/{name}", method="DELETE")
    assert "closed a connection" in host.finish(process, status=3)
    assert host.names() == []


def test_a_silent_broker(host):
    process = start_endless(host, "--timeout", "1s")
    os.kill(host.broker.pid, signal.SIGSTOP)
    try:
        message = host.finish(process, status=3)
    finally:
        os.kill(host.broker.pid, signal.SIGCONT)
    assert "Could not clean up" in message
    assert host.names()[0].split(".")[0] in message


def test_a_generator_that_falls_behind_says_so(host):
    process = start_endless(host, "--set", "duration=2s", "--json")
    # Again and again, since its clock may not have started yet.
    while process.poll() is None and not select.select([process.stdout], [], [], 0.2)[0]:
        process.send_signal(signal.SIGSTOP)
        time.sleep(0.1)
        process.send_signal(signal.SIGCONT)
    real, simulated = json.loads(host.finish(process))["runs"]
    assert "generator-behind" in [warning["code"] for warning in real["warnings"]]
    assert simulated["differences"]["total.generated"]["value"] == 0


def test_tls(host):
    broker = host.broker
    url = host.url.replace("amqp:", "amqps:").replace(str(broker.port), str(broker.port + 1), 1)
    named = url.replace("127.0.0.1", "localhost")
    trust = ("--ca-file", broker.certificate)
    flood = ("--set", "producers.p.size=1MB", "--set", "producers.p.confirms=true")
    played = host.start_live(BRIEF, *trust, *flood, "--set", "duration=2s", "--json", url=named)
    assert "not trusted" in host.finish(host.start_live(BRIEF, url=named), status=3)
    assert "another host" in host.finish(host.start_live(BRIEF, *trust, url=url), status=3)
    real = json.loads(host.finish(played))["runs"][0]
    assert real["metrics"]["producers.p.confirmed"]["value"] == 5


def test_a_blocked_broker(host):
    host.broker.node("ctl", "set_vm_memory_high_watermark", "0.000001")
    try:
        message = host.finish(host.start_live(ENDLESS), status=3)
    finally:
        host.broker.node("ctl", "set_vm_memory_high_watermark", "0.6")
    assert "blocked publishers: low on memory" in message
    assert host.names() == []
