"""Shovels, federation and sites, through the program."""

import json
import random
from pathlib import Path

import pytest
import yaml
from program import run_program

REAL = Path(__file__).parents[2] / "bench/relays"
SHOVEL = """
queues: {old: {}, new: {}}
producers: {p: {routing_key: old, messages: 10}}
shovels: {s: {src-queue: old, dest-queue: new}}
"""
TWO_SITES = """
sites: {east: {}, west: {}}
wan: {latency: 50ms}
queues: {q: {}, q@west: {}}
producers: {p: {routing_key: q, rate: 20/s, arrivals: constant, stop: 10s, persistent: true}}
consumers: {c: {site: west, queue: q}}
shovels: {s: {site: west, src-uri: "amqp://east", src-queue: q, dest-queue: q}}
"""
FEDERATED = """
sites: {east: {}, west: {}}
exchanges: {x: {}, x@west: {}}
queues: {q@west: {}}
bindings: [{site: west, source: x, destination: q, routing_key: k}]
producers: {p: {exchange: x, routing_key: k, rate: 10/s, arrivals: constant, stop: 10s}}
upstreams: {up: {site: west, uri: "amqp://east"}}
policies: {f: {site: west, pattern: ^x$, definition: {federation-upstream: up}}}
"""
LINK = "federation.x@west.from.up"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def brokersim(*arguments, status=0):
    done = run_program(*arguments, status=status)
    assert "hunter2" not in done.stdout + done.stderr
    return done.stdout if status == 0 else done.stderr


def run(text, *changes, command=("run", "--json"), status=0):
    Path("s.yaml").write_text("duration: 1min\nreplications: 1\n" + text)
    return brokersim(*command, "s.yaml", *(f"--set={one}" for one in changes), status=status)


def metrics(text, *changes):
    figures = json.loads(run(text, *changes))["runs"][0]["metrics"]
    return {name: metric["value"] for name, metric in figures.items()}


CASES = {
    "a message keeps its age": (
        TWO_SITES,
        ["shovels.s.start=20s"],
        {"total.completed": 200, "total.latency_ms.max": pytest.approx(20_700, abs=500)},
    ),
    "an exchange at each end": (
        """
exchanges: {a: {type: topic}, b: {}}
queues: {q: {}}
bindings: [{source: b, destination: q, routing_key: renamed}]
producers: {p: {exchange: a, routing_key: {cycle: [eu.1, us.1]}, messages: 10}}
shovels:
  s: {src-exchange: a, src-exchange-key: "eu.*", dest-exchange: b, dest-exchange-key: renamed}
""",
        [],
        {"queues.q.ready.final": 5, "total.unroutable": 5},
    ),
    "with no destination a message keeps its address": (
        SHOVEL.replace("new: {}", "new: {name: old, vhost: v}"),
        ["shovels.s={src-queue: old, dest-uri: 'amqp:///v'}"],
        {"queues.new.ready.final": 10},
    ),
    "it declares a missing queue": (
        SHOVEL,
        ["shovels.s.dest-queue=made", "shovels.s.dest-queue-args={x-max-length: 4}"],
        {"queues.made.ready.final": 4, "total.discarded": 6},
    ),
    "older names, and new properties": (
        SHOVEL,
        [
            "shovels.s={src-queue: old, dest-queue: new, prefetch-count: 2, delete-after: 3, "
            "publish-properties: {expiration: '100'}, add-forward-headers: true}"
        ],
        {"queues.new.expired": 3, "queues.old.ready.final": 7, "shovels.s.forwarded": 3},
    ),
    "a refused message is offered again": (
        SHOVEL + "consumers: {c: {queue: new, start: 100ms}}",
        ["queues.new.arguments={x-max-length: 4, x-overflow: reject-publish}"],
        {"total.completed": 10, "total.discarded": 0, "total.duplicates": 0},
    ),
    "without confirms a refused message is gone": (
        SHOVEL,
        [
            "queues.new.arguments={x-max-length: 4, x-overflow: reject-publish}",
            "shovels.s.ack-mode=on-publish",
        ],
        {"queues.new.ready.final": 4, "total.discarded": 6},
    ),
    "the timeline starts and stops it": (
        SHOVEL + "timeline: [{at: 10s, start: shovels.s}, {at: 20s, stop: shovels.s, for: 5s}]",
        [],
        {"shovels.s.running_s": 45, "shovels.s.age_ms.max": pytest.approx(10_000, rel=0.01)},
    ),
    "it never reconnects with a delay of 0": (
        TWO_SITES + "timeline: [{at: 5s, cut: west, reset: true, for: 1s}]",
        ["shovels.s.reconnect-delay=0"],
        {"shovels.s.disconnects": 1, "shovels.s.running_s": pytest.approx(5, abs=0.1)},
    ),
    "two shovels share the bandwidth": (
        TWO_SITES,
        [
            "wan={bandwidth: 10kB/s}",
            "shovels.t={src-queue: q, dest-queue: q@west}",
            "producers.p={routing_key: q, messages: 100}",
        ],
        {"total.last_completion_s": pytest.approx(10, abs=0.01)},
    ),
    "a copy that is handled at both sites is a duplicate": (
        TWO_SITES + "timeline: [{at: 5010ms, cut: west, reset: true}]",
        ["consumers.local={queue: q, start: 6s}"],
        {"total.completed": 200, "total.duplicates": 1},
    ),
    "a crash at the destination loses nothing that is unconfirmed": (
        TWO_SITES + "timeline: [{at: 5s, crash: sites.west, for: 5s}]",
        ["shovels.s.site=east", "shovels.s.dest-uri=amqp://west", "shovels.s.src-uri=amqp://"],
        {"total.completed": 200, "total.lost": 0, "shovels.s.disconnects": 1},
    ),
    "each site has its own majority": (
        TWO_SITES + "timeline: [{at: 1s, crash: [nodes.a, nodes.b, nodes.x]}]",
        [
            "sites={east: {nodes: [a, b, c]}, west: {nodes: [x, y, z]}}",
            "queues.*.type=quorum",
            "producers.p={site: west, routing_key: late, messages: 5, start: 9s}",
            "consumers.c={site: west, queue: late, start: 5s, declare: {queues: {late: {}}}}",
        ],
        {
            "total.completed": 5,
            "queues.q.unavailable_s": pytest.approx(59, abs=0.1),
            "queues.q@west.unavailable_s": pytest.approx(0.5, abs=0.5),
        },
    ),
    "an alarm blocks only its own site": (
        TWO_SITES + "timeline: [{at: 1s, alarm: memory, node: west, for: 20s}]",
        [],
        {"producers.p.blocked_s": 0, "total.last_completion_s": pytest.approx(21, abs=0.2)},
    ),
    "a link follows its policy, and cleans up": (
        FEDERATED + "timeline: [{at: 4950ms, set: {policies.f: null}, for: 2s}]",
        [],
        {"queues.q@west.ready.final": 80, "total.unroutable": 20, f"{LINK}.running_s": 58},
    ),
    "a link may leave its queue behind": (
        FEDERATED + f"timeline: [{{at: 4950ms, stop: {LINK}, for: 2s}}]",
        ["upstreams.up.resource-cleanup-mode=never"],
        {"queues.q@west.ready.final": 100, f"queues.{LINK}.ready.max": 20},
    ),
    "bindings follow the downstream's clients": (
        FEDERATED,
        [
            "bindings=[]",
            "consumers.c={site: west, queue: own, start: 1950ms, stop: 4950ms, declare: "
            "{queues: {own: {exclusive: true}}, bindings: [{source: x, destination: own, "
            "routing_key: k}]}}",
        ],
        {"total.completed": 30, f"{LINK}.forwarded": 30},
    ),
    "a set renames the upstream exchange": (
        FEDERATED + "upstream_sets: {two@west: [up, {upstream: up, exchange: amq.fanout}]}",
        [
            "policies.f.definition={federation-upstream-set: two}",
            "producers.o={exchange: amq.fanout, routing_key: k, messages: 7}",
        ],
        {f"{LINK}.forwarded": 100, f"{LINK}.2.forwarded": 7},
    ),
    "a policy of higher priority turns federation off": (
        FEDERATED,
        ["policies.g={site: west, pattern: x, priority: 1, definition: {alternate-exchange: y}}"],
        {"total.unroutable": 100},
    ),
    "a shovel reads a stream from where it joins": (
        SHOVEL,
        [
            "queues.old.type=stream",
            "shovels.s.start=1s",
            "producers.late={routing_key: old, messages: 3, start: 2s}",
        ],
        {"queues.new.ready.final": 3, "queues.old.ready.final": 13},
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_behaviour(name):
    text, changes, expected = CASES[name]
    found = metrics(text, *changes)
    assert {metric: found[metric] for metric in expected} == expected


@pytest.mark.parametrize(
    ("text", "change", "message"),
    [
        (SHOVEL, "shovels.s.src-protocol=amqp10", "AMQP 1.0 is not simulated"),
        (SHOVEL, "shovels.s.src-exchange=amq.topic", "cannot go with src-queue"),
        (SHOVEL, "shovels.s.ack_mode=no-ack", "did you mean ack-mode?"),
        (SHOVEL, "shovels.s.src-uri=http://u:hunter2@h", "does not begin with amqp://"),
        (SHOVEL, "shovels.s.src-uri=amqp://u:hunter2@h/a/b", "write it as %2F"),
        (SHOVEL, "shovels.s={src-queue: old, dest-exchange: gone}", 'no exchange "gone"'),
        (SHOVEL, "shovels.s={src-queue: old, ack-mode: no-ack, delete-after: 1}", "no-ack"),
        (SHOVEL, "timeline=[{at: 1s, cut: west}]", 'there is no site "west"'),
        (SHOVEL, "timeline=[{at: 1s, freeze: shovels.s}]", "use stop, crash or cut"),
        (SHOVEL, "shovels.s={src-exchange: '', dest-queue: new}", "cannot be bound"),
        (TWO_SITES, "sites.west={hosts: 'amqp://far'}", "more than a host"),
        (TWO_SITES, "consumers.c={queue: q@west}", "add site: west"),
        (TWO_SITES, "consumers.c.nodes=[east]", "its node east is not"),
        (TWO_SITES, "sites.west={queues: {}}", "belongs at the top"),
        (TWO_SITES, "timeline=[{at: 1s, partition: [[east], [west]]}]", "cut: [east, west]"),
        (FEDERATED, "policies.f.definition.federation-upstream-set=all", "only one of"),
    ],
)
def test_a_mistake_is_explained(text, change, message):
    assert message in run(text, change, status=2)


def test_a_uri_in_a_header_stays_whole_wherever_it_is_set():
    uri = "https://me:word@host/page?id=1"
    text = f"""
exchanges: {{e: {{type: headers}}}}
queues: {{q: {{}}}}
bindings: [{{source: e, destination: q, arguments: {{uri: '{uri}'}}}}]
producers: {{p: {{exchange: e, rate: 1/s}}}}
variants: {{v: {{producers.p.headers.uri: '{uri}'}}}}
"""
    for said in (
        run(text, f"producers.p.headers.uri={uri}"),
        run(text, command=("compare", "--json")),
    ):
        assert json.loads(said)["runs"][0]["metrics"]["queues.q.enqueued"]["value"] > 0
    assert "reaches 1 queue" in run(text, command=("route", "--exchange=e", f"--header=uri={uri}"))


def test_credentials_reach_no_file_and_no_output():
    text = TWO_SITES.replace("amqp://east", "amqp://me:hunter2@x/hunter2@east?password=hunter2@")
    text += """
variants:
  v: {shovels.s.src-uri: ['amqps://me:hunter2@east']}
  w: {shovels.s.src-uri: ['amqp://'], shovels.s.src-uri.0: 'amqp://me:hunter2@east'}
sweep: {shovels.s.dest-uri: ['amqp://me:hunter2@west']}
"""
    command = ("compare", "-o", "out", "--no-plots")
    run(text, "shovels.s.dest-uri=amqp://me:hunter2,hunter2@west", command=command)
    run(text, command=("compare", "--vary=shovels.s.src-uri=amqp://a:hunter2@east,amqp://b@west"))
    files = [file.read_text() for file in Path("out").iterdir() if file.is_file()]
    assert not any("hunter2" in text for text in files)
    assert "queues.q,shovels.s,consume" in Path("out/topology.csv").read_text()


def test_definitions_bring_their_shovels_and_upstreams():
    def parameter(component, name, value):
        return {"component": component, "vhost": "/", "name": name, "value": value}

    far = "amqp://me:hunter2@far.example:5672"
    shovel = {"src-uri": "amqp://", "src-queue": "out", "dest-uri": [far], "dest-exchange": "in"}
    export = {
        "exchanges": [{"name": "x", "vhost": "/", "type": "fanout"}],
        "queues": [{"name": "out", "vhost": "/"}],
        "bindings": [{"source": "x", "vhost": "/", "destination": "out"}],
        "policies": [
            {"name": "f", "pattern": "^x", "definition": {"federation-upstream-set": "s"}}
        ],
        "parameters": [
            parameter("shovel", "away", shovel),
            parameter("federation-upstream", "up", {"uri": far, "expires": 3600000}),
            parameter("federation-upstream-set", "s", [{"upstream": "up"}]),
        ],
    }
    Path("d.json").write_text(json.dumps(export))
    starter = brokersim("import", "d.json")
    assert "the host far.example is not in the scenario" in starter
    assert "ignored" not in starter
    Path("starter.yaml").write_text(starter)
    found = json.loads(brokersim("run", "starter.yaml", "--json"))["runs"][0]["metrics"]
    assert found["shovels.away.throughput"]["value"] == pytest.approx(10, rel=0.1)
    assert found["queues.sent-to-in@far.example.ready.final"]["value"] > 1000

    described = """
definitions: d.json
sites: {here: {}, there: {hosts: far.example}}
exchanges: {x@there: {type: fanout}, in@there: {}}
producers: {p: {site: there, exchange: x, messages: 4}}
"""
    assert metrics(described)["federation.x.from.up.forwarded"] == 4


def test_text_under_a_key_that_only_ends_in_uri_stays_whole():
    text = """
exchanges: {x: {type: headers}}
queues: {a@b: {}}
bindings: [{source: x, destination: a@b, arguments: {uri: "/a?b=1"}}]
producers:
  hit: {exchange: x, headers: {uri: "/a?b=1"}, messages: 3}
  miss: {exchange: x, headers: {uri: "/a?b=2"}, messages: 4}
consumers: {missouri: {queue: a@b}}
"""
    assert metrics(text)["total.completed"] == 3


def test_arguments_for_a_queue_that_exists_get_a_warning():
    said = run(SHOVEL, "shovels.s.dest-queue-args={x-max-length: 3}")
    assert "x-max-length has no effect" in said


def test_an_odd_shovel_does_not_stop_its_definitions():
    ends = {
        "one": {"dest-uri": "amqp://one"},
        "two": {"dest-uri": "amqp://two"},
        "both": {"dest-uri": ["amqp://one", "amqp://two/%2F"]},
        "vhosts": {"dest-uri": ["amqp://one/a", "amqp://two/b"]},
        "reserved": {"dest-uri": "amqp://one", "dest-queue": "amq.gen-1"},
        "events": {"dest-uri": "amqp://one", "dest-exchange": "amq.rabbitmq.event"},
    }
    parameters = [
        {"component": "shovel", "vhost": "/", "name": name, "value": {"src-queue": "q", **end}}
        for name, end in ends.items()
    ]
    export = {"queues": [{"name": "q", "vhost": "/"}], "parameters": parameters}
    Path("d.json").write_text(json.dumps(export))
    found = metrics("definitions: d.json\nproducers: {p: {routing_key: q, messages: 1}}")
    assert [name for name in ends if f"shovels.{name}.forwarded" in found] == ["one", "two", "both"]


def export_with(shovels, upstreams=None, **sections):
    parameters = [
        {"component": component, "vhost": "/", "name": name, "value": value}
        for component, items in (("shovel", shovels), ("federation-upstream", upstreams or {}))
        for name, value in items.items()
    ]
    export = {"queues": [{"name": "q", "vhost": "/"}], "parameters": parameters, **sections}
    Path("d.json").write_text(json.dumps(export))
    return "definitions: d.json\nproducers: {p: {routing_key: q, messages: 1}}\n"


def test_what_does_not_fit_the_scenario_is_left_out_with_a_note():
    text = export_with(
        {
            "node": {"src-queue": "q", "dest-uri": "amqp://rabbit", "dest-exchange": "missing"},
            "clash": {"src-queue": "q", "dest-uri": "amqp://far", "dest-queue": "q"},
            "good": {"src-queue": "q", "dest-uri": "amqp://other", "dest-queue": "q"},
        },
        {"up": {"uri": "amqp://other", "exchange": "amq.foo"}},
        queues=[{"name": "q", "vhost": "/"}, {"name": "q", "vhost": "far"}],
        exchanges=[{"name": "x", "vhost": "/", "type": "fanout"}],
        policies=[{"name": "f", "pattern": "^x", "definition": {"federation-upstream": "up"}}],
    )
    assert metrics(text)["shovels.good.forwarded"] == 1
    starter = brokersim("import", "d.json")
    warnings = json.loads(run(text))["runs"][0]["warnings"]
    subjects = [one["subject"] for one in warnings if one["code"] == "ignored-definition"]
    assert subjects == ["shovels.node", "shovels.clash", "upstreams.up"]
    for item in ('shovel "node"', 'shovel "clash"', 'upstream "up"'):
        assert f"{item} is ignored" in starter
    Path("starter.yaml").write_text(starter)
    assert list(yaml.safe_load(starter)["shovels"]) == ["good"]
    brokersim("check", "starter.yaml")
    assert "there is no exchange" in run(text, "shovels.node.dest-exchange=typo", status=2)


def test_imported_shovels_take_only_the_nodes_that_are_left():
    text = export_with(
        {
            f"s{i}": {"src-queue": "q", "dest-uri": f"amqp://h{i}", "dest-queue": "q"}
            for i in range(15)
        }
    )
    found = metrics(text + "cluster: {nodes: [a, b, c]}")
    assert [i for i in range(15) if f"shovels.s{i}.forwarded" in found] == list(range(13))


def test_hosts_ignore_case():
    assert metrics(TWO_SITES, "shovels.s.src-uri=amqp://EAST")["total.completed"] == 200
    named = ("sites.east={hosts: MQ.example}", "shovels.s.src-uri=amqp://mq.Example")
    assert metrics(TWO_SITES, *named)["total.completed"] == 200


def test_advice_follows_a_shovel():
    assert "No warnings" in run(TWO_SITES, command=("check",))
    assert "queues.q@west: the offered" in run(
        TWO_SITES, "consumers.c.service=1s", command=("check",)
    )
    assert "No warnings" in run(FEDERATED + "consumers: {c@west: {queue: q}}", command=("check",))


def test_chaos_finds_the_cut_that_loses():
    text = TWO_SITES + "expect: [total.lost == 0]"
    command = ("chaos", "--kinds=cut", "--budget=30", "-o", "out", "--no-plots")
    changes = ("shovels.s.src-uri=amqp://east?heartbeat=1",)
    run(text, *changes, command=command)
    run(text, *changes, "shovels.s.ack-mode=no-ack", command=command, status=1)
    assert "cut:" in Path("out/counterexample.yaml").read_text()


@pytest.mark.parametrize("file", sorted(REAL.glob("scenarios/*.yaml")), ids=lambda file: file.stem)
def test_it_still_predicts_what_real_nodes_did(file):
    observed = json.loads((REAL / "observations.json").read_text())[file.stem]
    tolerances = yaml.safe_load(file.read_text())["x-tolerances"]
    for one in json.loads(brokersim("compare", file, "--json"))["runs"]:
        found = {name: metric["value"] or 0 for name, metric in one["metrics"].items()}
        found["missing"] = sum(found[f"total.{n}"] for n in ("lost", "discarded", "unroutable"))
        for name, tolerance in tolerances.items():
            real = observed[one["name"]][name]
            assert found[name] == pytest.approx(real, abs=tolerance), (one["name"], name)


def random_scenario(draw):
    """Messages go from east to west and on to north, by each kind of relay, under many faults."""
    ack = draw.choice(["on-confirm", "on-confirm", "on-publish", "no-ack"])
    kind = {"type": draw.choice(["classic", "quorum"])}
    link = {"ack-mode": ack, "reconnect-delay": 1}
    faults = [
        {"cut": draw.choice(["east", "west", "north"]), "reset": draw.random() < 0.5},
        {
            draw.choice(["crash", "stop", "freeze"]): draw.choice(
                ["nodes.a", "nodes.x", "sites.north"]
            )
        },
        {draw.choice(["crash", "stop"]): "shovels.s"},
        {"crash": "federation.*"},
        {"alarm": "memory", "node": "x"},
    ]
    return {
        "duration": "150s",
        "replications": 1,
        "broker": {"version": draw.choice(["4.2", "3.13"])},
        "sites": {"east": {"nodes": ["a", "b", "c"]}, "west": {"nodes": ["x"]}, "north": {}},
        "wan": {"latency": "30ms", "bandwidth": draw.choice(["unlimited", "50kB/s"])},
        "exchanges": {"x": {"type": "fanout"}, "x@west": {"type": "fanout"}},
        "queues": {"in": kind, "q@west": kind, "q@north": kind},
        "bindings": [{"site": "west", "source": "x", "destination": "q"}],
        "shovels": {"s": {"src-queue": "in", "dest-exchange": "x"} | link},
        "upstreams": {
            "up@west": {"uri": "amqp://east?heartbeat=1", "resource-cleanup-mode": "never"} | link,
            "up@north": {"uri": "amqp://west?heartbeat=1", "prefetch-count": 5} | link,
        },
        "policies": {
            f"f@{site}": {"pattern": pattern, "definition": {"federation-upstream": "up"}}
            for site, pattern in (("west", "^x$"), ("north", "^q$"))
        },
        "producers": {
            "p": {"routing_key": "in", "rate": "20/s", "stop": "10s", "persistent": True}
            | {"confirms": {"retries": 100}}
        },
        "consumers": {
            f"c@{site}": {"queue": "q", "prefetch": 2, "service": "80ms"}
            for site in ("west", "north")
        },
        "timeline": [
            draw.choice(faults)
            | {"at": f"{draw.randint(1, 9999)}ms", "for": f"{draw.randint(1, 8)}s"}
            for _ in range(4)
        ],
    }


@pytest.mark.parametrize("seed", range(25))
def test_the_ledger_balances_and_confirms_lose_nothing(seed):
    scenario = random_scenario(random.Random(seed))
    Path("s.yaml").write_text(json.dumps(scenario))
    found = json.loads(brokersim("run", "s.yaml", "--json"))["runs"][0]["metrics"]
    total = {name.removeprefix("total."): metric["value"] for name, metric in found.items()}
    ended = sum(total[name] for name in ("completed", "lost", "discarded", "unroutable"))
    assert total["unfinished"] == 0
    assert ended >= total["generated"] > 0
    if scenario["shovels"]["s"]["ack-mode"] == "on-confirm":
        assert total["lost"] == 0
