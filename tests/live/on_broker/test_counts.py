"""The real run and the simulated one must both give the counts that arithmetic does."""

import json

import pytest

# Each is over in a fraction of this, so that a busy machine changes no count.
DURATION = "duration: 5s\n"

CASES = {
    "confirms, and large messages": (
        """
queues: {q: {type: quorum}}
producers:
  p: {routing_key: q, messages: 300, size: {cycle: [0, 100, 300kB]}, confirms: {window: 7}}
consumers: {c: {queue: q, count: 2, prefetch: 10, ack_every: 5}}
""",
        {"producers.p.confirmed": 300, "total.completed": 300, "total.duplicates": 0},
    ),
    "a flood that fills the socket": (
        """
queues: {q: {}}
producers: {p: {routing_key: q, messages: 400, size: 100kB}}
consumers: {c: {queue: q, ack: auto}}
""",
        {"total.completed": 400, "total.unfinished": 0, "total.out_of_order": 0},
    ),
    "routing": (
        """
exchanges:
  events: {type: topic, arguments: {alternate-exchange: amq.fanout}}
  tags: {type: headers}
queues: {all: {}, one-word: {}, errors: {}, rest: {}, red: {}}
bindings:
  - {source: events, destination: all, routing_key: "app.#"}
  - {source: events, destination: one-word, routing_key: "*"}
  - {source: events, destination: errors, routing_key: "*.error"}
  - {source: amq.fanout, destination: rest}
  - {source: tags, destination: red, arguments: {colour: red}}
producers:
  p: {exchange: events, routing_key: {cycle: [app.error, app, db.info, ""]}, messages: 40}
  red: {exchange: tags, headers: {colour: red}, messages: 5, transaction: {batch: 2}}
  blue: {exchange: tags, headers: {colour: blue}, messages: 6, mandatory: true}
  copied: {routing_key: rest, headers: {CC: [red]}, messages: 3}
consumers: {c: {queue: [all, one-word, errors, rest]}, poller: {queue: red, poll: 20ms}}
""",
        {
            "queues.all.delivered": 20,
            "queues.one-word.delivered": 10,
            "queues.errors.delivered": 10,
            "queues.rest.delivered": 23,
            "queues.red.delivered": 8,
            "producers.red.confirmed": 5,
            "producers.blue.returned": 6,
            "total.unroutable": 6,
            "total.unfinished": 0,
        },
    ),
    "a retry loop through dead letters": (
        """
queues:
  work: {arguments: {x-dead-letter-exchange: "", x-dead-letter-routing-key: wait}}
  wait:
    arguments: {x-message-ttl: 20, x-dead-letter-exchange: "", x-dead-letter-routing-key: work}
  parked: {}
producers:
  good: {routing_key: work, messages: 20}
  bad: {routing_key: work, messages: 10, poison: 1}
consumers:
  c: {queue: work, on_failure: reject, give_up: {after: 2, exchange: "", routing_key: parked}}
""",
        {
            "total.completed": 20,
            "consumers.c.failed": 30,
            "queues.parked.ready.final": 10,
            "total.unfinished": 10,
            "total.discarded": 0,
            "total.lost": 0,
        },
    ),
    "limits from a policy, and a purge": (
        """
policies: {short: {pattern: ^short$, definition: {max-length: 10}}}
queues: {short: {}, full: {arguments: {x-max-length: 5, x-overflow: reject-publish}}, old: {}}
producers:
  p: {routing_key: short, messages: 50}
  careful: {routing_key: full, messages: 12, confirms: true}
  early: {routing_key: old, messages: 4}
timeline: [{at: 3s, purge: queues.old}]
""",
        {
            "queues.short.ready.final": 10,
            "producers.careful.nacked": 7,
            "total.discarded": 51,
            "total.unfinished": 15,
            "total.lost": 0,
        },
    ),
    "a crash": (
        """
queues: {q: {}}
producers: {p: {routing_key: q, messages: 20}}
consumers: {c: {queue: q, prefetch: 6, service: 1h}}
timeline:
  - {at: 2s, set: {consumers.c.service: 0}}
  - {at: 2s, crash: consumers.c, for: 100ms}
""",
        {"queues.q.redelivered": 6, "total.completed": 20, "consumers.c.disconnects": 1},
    ),
    "calls, a pipeline and a shared connection": (
        """
exchanges: {news: {type: fanout}}
queues: {calls: {}, first: {}}
producers:
  direct: {routing_key: calls, messages: 15, rpc: {reply_to: direct, timeout: 4s}}
  private: {routing_key: calls, messages: 15, rpc: {reply_to: exclusive, timeout: 4s}}
  p: {routing_key: first, messages: 10, connection: app}
consumers:
  server: {queue: calls}
  stage: {queue: first, publishes: [{exchange: news}], connection: app}
  reader:
    count: 3
    queue: inbox
    declare:
      queues: {inbox: {exclusive: true, durable: false}}
      bindings: [{source: news, destination: inbox}]
""",
        {
            "consumers.server.completed": 30,
            "producers.direct.rpc_timeouts": 0,
            "producers.private.rpc_timeouts": 0,
            "consumers.reader.completed": 30,
            "total.unfinished": 0,
        },
    ),
    "a frozen consumer misses its heartbeats": (
        """
queues: {q: {}}
producers: {p: {routing_key: q, messages: 3}}
consumers:
  stuck: {queue: q, service: 1h, heartbeat: 1s}
  spare: {queue: q, start: 1s}
timeline: [{at: 0.5s, freeze: consumers.stuck}]
""",
        {"queues.q.redelivered": 3, "consumers.spare.completed": 3},
    ),
    "two virtual hosts, and a hash": (
        """
exchanges: {shards: {type: x-consistent-hash}}
queues: {a: {name: q}, b: {name: q, vhost: other}, c: {}}
bindings:
  - {source: shards, destination: q, routing_key: "1"}
  - {source: shards, destination: c, routing_key: "1"}
producers:
  here: {exchange: shards, routing_key: {zipf: {keys: 50, exponent: 0.5}}, messages: 60}
  there: {routing_key: q, vhost: other, messages: 7}
consumers: {here: {queue: [a, c]}, there: {queue: b, vhost: other}}
""",
        {"consumers.here.completed": 60, "consumers.there.completed": 7, "total.unfinished": 0},
    ),
}


@pytest.fixture(scope="module")
def summaries(shared_host):
    """All at once and in one virtual host, which also shows that runs do not meet."""
    started = {
        name: shared_host.start_live(DURATION + scenario, "--json")
        for name, (scenario, _) in CASES.items()
    }
    return {name: shared_host.finish(process) for name, process in started.items()}


@pytest.mark.parametrize("name", CASES)
def test_counts(shared_host, summaries, name):
    expected = CASES[name][1]
    runs = json.loads(summaries[name])["runs"]
    assert [run["name"] for run in runs] == ["real", "simulated"]
    for run in runs:
        assert {metric: run["metrics"][metric]["value"] for metric in expected} == expected
    assert shared_host.names() == []


def test_a_hash_exchange_places_keys_as_the_simulated_one_does(host):
    scenario = """
exchanges: {events: {type: topic}, shards: {type: x-consistent-hash}}
queues: {a: {}, b: {}, c: {}, late: {arguments: {x-message-ttl: 0, x-dead-letter-exchange: shards}}}
bindings:
  - {source: events, destination: shards, destination_type: exchange, routing_key: "*"}
  - {source: shards, destination: a, routing_key: "1"}
  - {source: shards, destination: b, routing_key: "2"}
  - {source: shards, destination: c, routing_key: "3"}
producers:
  p: {exchange: events, routing_key: {zipf: {keys: 50, exponent: 0.5}}, messages: 300}
  by-name: {routing_key: late, messages: 7}
consumers: {a: {queue: a}, b: {queue: b}, c: {queue: c}}
"""
    real, simulated = (
        [run["metrics"][f"consumers.{name}.completed"]["value"] for name in "abc"]
        for run in json.loads(host.finish(host.start_live(DURATION + scenario, "--json")))["runs"]
    )
    assert real == simulated
    assert sum(real) == 307


def test_the_same_seeded_messages_and_the_result_folder(host):
    scenario = """
duration: 1s
queues: {q: {}}
producers: {p: {routing_key: q, rate: 500/s}}
consumers: {c: {queue: q}}
expect: [queues.q.expired == 0, total.generated < 0]
"""
    output = host.finish(host.start_live(scenario, "-o", host.folder / "out"), status=1)
    assert "on RabbitMQ 4.2" in output
    assert "latency p90" in output

    real, simulated = json.loads((host.folder / "out" / "summary.json").read_text())["runs"]
    assert real["metrics"]["total.generated"]["value"] > 400
    assert simulated["differences"]["total.generated"]["value"] == 0
    assert real["metrics"]["queues.q.expired"]["value"] is None
    assert [one["that"] for one in real["expectations"]] == ["total.generated < 0"]
    assert "not-observable" in [warning["code"] for warning in real["warnings"]]
    files = [path for path in (host.folder / "out").rglob("*") if path.is_file()]
    assert {"latency.png", "throughput.png", "report.html"} <= {path.name for path in files}
    assert not any(host.password.encode() in path.read_bytes() for path in files)
