"""The broker's policies take nothing out of a run, and one that changes its figures is named."""

import json
import time
import urllib.parse

import pytest

# Every way in which a message can leave a queue or an exchange, for both queue types.
EVERY_EXIT = """
duration: 3s
exchanges:
  events: {type: topic}
  direct: {type: direct, arguments: {alternate-exchange: ""}}
  tags: {type: headers}
  hash: {type: x-consistent-hash}
  dead: {type: fanout}
queues:
  classic: {}
  quorum: {type: quorum}
  short: {arguments: {x-max-length: 2}}
  full: {type: quorum, arguments: {x-max-length: 50, x-overflow: reject-publish}}
  brief: {type: quorum, arguments: {x-message-ttl: 1}}
  by-name: {arguments: {x-dead-letter-exchange: ""}}
  first: {arguments: {x-dead-letter-exchange: dead}}
  second: {arguments: {x-dead-letter-exchange: "", x-message-ttl: 0}}
  calls: {}
bindings:
  - {source: events, destination: classic, routing_key: wanted}
  - {source: dead, destination: second}
producers:
  routed: {exchange: events, routing_key: {cycle: [wanted, other]}, messages: 20, mandatory: true}
  direct: {exchange: direct, routing_key: theirs, messages: 5}
  tags: {exchange: tags, messages: 5}
  hash: {exchange: hash, messages: 5}
  built-in: {exchange: amq.fanout, messages: 5}
  declaring:
    exchange: own
    messages: 5
    declare: {exchanges: {own: {type: fanout}}}
  named: {routing_key: {cycle: [quorum, short, full, brief]}, messages: 40}
  again: {routing_key: {cycle: [by-name, first]}, messages: 4}
  news: {exchange: amq.direct, messages: 5, start: 1.5s}
  caller: {routing_key: calls, messages: 5, rpc: {reply_to: exclusive, timeout: 2s}}
consumers:
  rejecting: {queue: [classic, quorum, full], failure: {chance: 100%}, on_failure: reject}
  slow: {queue: [by-name, first], service: 100ms, failure: {chance: 100%}, on_failure: reject}
  server: {queue: calls}
  reader:
    queue: inbox
    failure: {chance: 100%}
    on_failure: reject
    declare:
      queues: {inbox: {exclusive: true, durable: false}}
      bindings: [{source: amq.direct, destination: inbox}]
"""
CATCH_ALL = {"alternate-exchange": "catch", "dead-letter-exchange": "catch"}
LEAKS = {
    "an exchange": CATCH_ALL,
    "a key": {"dead-letter-exchange": "", "dead-letter-routing-key": "theirs"},
    "at least once": CATCH_ALL
    | {"dead-letter-strategy": "at-least-once", "overflow": "reject-publish"},
}

FAILING = "consumers: {c: {queue: q, failure: {chance: 100%}, on_failure: requeue, service: 20ms}}"
# The broker's policy, the scenario's queue, more of the scenario, and what the warning must say.
EFFECTS = {
    "max-length": ({"max-length": 7}, "{}", "", "kept only 7 of 30"),
    "bytes": ({"max-length-bytes": 4000}, "{}", "", "kept only 4 of 30"),
    "a lower limit": ({"max-length": 7}, "{arguments: {x-max-length: 20}}", "", "only 7 of 20"),
    "refusals": (
        {"max-length": 7, "overflow": "reject-publish"},
        "{type: quorum}",
        "",
        "kept only",
    ),
    "ttl": ({"message-ttl": 300}, "{type: quorum}", "", "(message-ttl)"),
    "a lower ttl": (
        {"message-ttl": 300},
        "{arguments: {x-message-ttl: 60000}}",
        "",
        "(message-ttl)",
    ),
    "expires": ({"expires": 300}, "{arguments: {x-expires: 60000}}", "", "(expires)"),
    "overflow": (
        {"overflow": "reject-publish"},
        "{type: quorum, arguments: {x-max-length: 5}}",
        "",
        "(overflow: reject-publish)",
    ),
    "delivery-limit": ({"delivery-limit": 1}, "{type: quorum}", FAILING, "(delivery-limit: 1)"),
    "a limit that is not reached": ({"max-length": 500, "message-ttl": 60000}, "{}", "", None),
    "an overflow that is overridden": (
        {"overflow": "reject-publish"},
        "{arguments: {x-max-length: 5}}",
        "",
        None,
    ),
}


def runs_of(host, process):
    return json.loads(host.finish(process))["runs"]


def policy_warnings(run):
    codes = ("broker-policy", "policies-not-checked")
    return {one["subject"]: one["message"] for one in run["warnings"] if one["code"] in codes}


def play(host, scenario):
    return host.start_live(f'broker: {{version: "{host.broker.version}"}}\n{scenario}', "--json")


@pytest.fixture(scope="module", params=["x-consistent-hash", "fanout"])
def leaks(either_broker, new_host, request):
    """Routing keys have the run's prefix only if no exchange hashes them."""
    scenario = EVERY_EXIT.replace("x-consistent-hash", request.param)
    started = {}
    for name, definition in LEAKS.items():
        host = new_host(either_broker)
        either_broker.api(f"vhosts/{host.name}", {"default_queue_type": "quorum"})
        host.add_their_queue()
        host.set_policy(definition)
        # A policy applies only where all its keys do, so classic queues need one of their own.
        classic = {key: value for key, value in definition.items() if "strategy" not in key}
        host.set_policy(classic, "classic_queues")
        started[name] = host, play(host, scenario)
    return {name: (host, runs_of(host, process)) for name, (host, process) in started.items()}


@pytest.mark.parametrize("name", LEAKS)
def test_nothing_leaks_under_a_catch_all_policy(leaks, name):
    host, runs = leaks[name]
    assert host.contents("theirs") == []
    assert host.names() == ["catch", "theirs"]
    for run in runs:
        assert run["metrics"]["producers.routed.returned"]["value"] == 10
        assert run["metrics"]["consumers.rejecting.failed"]["value"] == 30
        assert run["metrics"]["consumers.reader.failed"]["value"] == 5


def test_a_dead_letter_keeps_its_key_at_the_default_exchange(leaks):
    real = leaks["an exchange"][1][0]
    assert real["metrics"]["queues.by-name.delivered"]["value"] > 2
    assert policy_warnings(real) == {}


def test_a_dead_letter_key_from_a_policy_is_named(leaks):
    warnings = policy_warnings(leaks["a key"][1][0])
    assert '"theirs" (dead-letter-routing-key)' in warnings["queues.by-name"]


@pytest.fixture(scope="module")
def effects(either_broker, new_host):
    started = {}
    for number, (name, (definition, queue, rest, _)) in enumerate(EFFECTS.items()):
        host = new_host(either_broker)
        host.set_policy(definition, "queues", "operator-policies" if number % 2 else "policies")
        producer = "producers: {p: {routing_key: q, messages: 30, rate: 100/s}}"
        started[name] = (
            host,
            play(host, f"duration: 2s\nqueues: {{q: {queue}}}\n{producer}\n{rest}"),
        )
    return {name: (host, runs_of(host, process)) for name, (host, process) in started.items()}


@pytest.mark.parametrize("name", EFFECTS)
def test_a_policy_is_named_if_it_changes_the_figures(effects, name):
    host, (real, _) = effects[name]
    if expected := EFFECTS[name][-1]:
        assert expected in policy_warnings(real)["queues.q"]
    else:
        assert policy_warnings(real) == {}
    assert host.names() == []


def test_a_consumer_timeout_is_named(either_broker, new_host):
    host = new_host(either_broker)
    host.set_policy({"consumer-timeout": 300}, "queues")
    # A channel looks for timeouts once in each tick.
    either_broker.configure("channel_tick_interval", 200)
    scenario = """
duration: 1.5s
queues: {q: {}}
producers: {p: {routing_key: q, messages: 1}}
consumers: {c: {queue: q, service: 1h}}
"""
    real, _ = runs_of(host, play(host, scenario))
    assert "consumer timeout of 300ms" in policy_warnings(real)["consumers.c"]


@pytest.fixture(scope="module")
def plugin_broker(either_broker):
    either_broker.enable_plugins("rabbitmq_sharding", "rabbitmq_federation")
    return either_broker


def test_a_sharding_policy_stops_the_run_before_it_publishes(plugin_broker, new_host):
    host = new_host(plugin_broker)
    host.set_policy({"shards-per-node": 1}, "exchanges")
    before = host.names()
    scenario = (
        "duration: 1s\nexchanges: {x: {type: fanout}}\nproducers: {p: {exchange: x, messages: 5}}"
    )
    assert "under a sharding policy" in host.finish(play(host, scenario), status=3)
    (shard,) = set(host.names()) - set(before)
    assert host.contents(urllib.parse.quote(shard)) == []


def test_queues_are_not_federated(plugin_broker, new_host):
    host, upstream = new_host(plugin_broker), new_host(plugin_broker)
    api = plugin_broker.api
    api(f"parameters/federation-upstream/{host.name}/up", {"value": {"uri": upstream.url}})
    host.set_policy({"federation-upstream-set": "all"}, "queues")
    host.finish(play(host, "duration: 1s\nqueues: {q: {}}\nconsumers: {c: {queue: q}}"))
    # An ordinary queue shows that the policy works.
    api(f"queues/{host.name}/theirs", {"durable": True})
    deadline = time.monotonic() + 30
    while "theirs" not in upstream.names():
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert upstream.names() == ["theirs"]
