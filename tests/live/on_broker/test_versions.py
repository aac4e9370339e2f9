"""Both runs follow the broker's version and the heartbeat that it agrees to."""

import json

import pytest

PRODUCER = "producers: {p: {routing_key: work, messages: 100, rate: 100/s, arrivals: constant}}\n"
REQUEUEING = "consumers: {c: {queue: work, failure: {chance: 30%}, on_failure: requeue}}\n"
CASES = {
    "a policy adds no delivery limit": (
        """
broker: {version: "3.13"}
queues: {work: {type: quorum}}
policies: {cap: {pattern: work, definition: {max-length: 100000}}}
"""
        + REQUEUEING,
        {"total.completed": 100, "total.discarded": 0},
    ),
    "no limit, as 4.2 writes it": (
        "queues: {work: {type: quorum, arguments: {x-delivery-limit: -1}}}\n" + REQUEUEING,
        {"total.completed": 100, "total.discarded": 0},
    ),
    "a single active consumer does not yield": (
        """
broker: {version: "3.13"}
queues: {work: {type: quorum, arguments: {x-single-active-consumer: true}}}
consumers:
  low: {queue: work}
  high: {queue: work, priority: 10, start: 500ms}
""",
        {"consumers.low.completed": 100, "consumers.high.completed": 0},
    ),
}


@pytest.fixture(scope="module")
def summaries(broker_3_13, new_host):
    host = new_host(broker_3_13)
    started = {
        name: host.start_live("duration: 3s\n" + PRODUCER + scenario, "--json")
        for name, (scenario, _) in CASES.items()
    }
    return {name: json.loads(host.finish(process)) for name, process in started.items()}


@pytest.mark.parametrize("name", CASES)
def test_counts_on_3_13(summaries, name):
    expected = CASES[name][1]
    assert summaries[name]["broker"].startswith("RabbitMQ 3.13")
    for run in summaries[name]["runs"]:
        assert {metric: run["metrics"][metric]["value"] for metric in expected} == expected


def test_a_heartbeat_that_the_broker_lowers(host):
    scenario = """
duration: 6s
queues: {work: {}}
producers: {p: {routing_key: work, messages: 1, heartbeat: false}}
consumers: {c.v2: {queue: work, prefetch: 1, service: 4.5s, blocking: true, heartbeat: 60s}}
"""
    results = host.folder / "results"
    host.broker.configure("heartbeat", 1)
    try:
        output = host.finish(host.start_live(scenario, "--json", "-o", results, "--no-plots"))
    finally:
        host.broker.configure("heartbeat", 60)
    again = host.finish(host.start("run", results / "scenario.yaml", "--json"))
    real, simulated = json.loads(output)["runs"]
    assert "lower-heartbeat" in [warning["code"] for warning in real["warnings"]]
    for run in (real, simulated, *json.loads(again)["runs"]):
        assert run["metrics"]["consumers.c.v2.disconnects"]["value"] == 1
