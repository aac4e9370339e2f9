"""What readers of streams are refused, warned of and shown. Their counts are in tests/cases."""

import json
import os
import random
import re
from pathlib import Path

import pytest
from program import run_program

ROOT = Path(__file__).parents[2]
HEAD = """
duration: 20s
replications: 1
queues: {s: {type: stream}, q: {}}
super_streams: {whole: {partitions: 2}}
"""
SENDS = "producers: {p: {routing_key: s, rate: 20/s, arrivals: constant}}\n"


@pytest.fixture
def brokersim(tmp_path):
    def play(command, scenario, *options):
        (tmp_path / "s.yaml").write_text(scenario)
        return run_program(command, tmp_path / "s.yaml", *options, status=None)

    return play


def runs_of(done):
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)["runs"]


def reader(keys):
    return f"consumers: {{c: {{queue: s, prefetch: 5, {keys}}}}}\n"


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ("consumers: {c: {queue: s}}", "prefetch: 100"),
        (reader("") + "dispatch: round-robin", "remove dispatch: round-robin"),
        (reader("ack: auto"), "use after or before"),
        (reader("poll: 1s"), "poll is refused by a stream"),
        (reader("priority: 1"), "priority is refused by a stream"),
        (reader("prefetch_scope: channel"), "refuses for the stream queue s"),
        (reader("offset: frist"), "first"),
        (reader("offset: -1"), "offset"),
        (reader("offset: 1500ms"), "whole seconds"),
        (reader("offset: next, store_offset: {messages: 1}"), "store_offset.initial"),
        (reader("offset: stored, resume: true"), "always goes on"),
        (reader("match_unfiltered: true"), "needs a filter"),
        ("consumers: {c: {queue: q, offset: first}}", "type: stream"),
        ("producers: {p: {routing_key: q, messages: 1, partition_by: hash}}", "super stream"),
        ("timeline: [{at: 1s, purge: queues.s}]", "purge"),
        ("timeline: [{at: 1s, rebalance: queues.s}]", "rebalance of the stream s"),
        ("timeline: [{at: 1s, rebalance: [queues.q, queues.whole-1]}]", "the stream whole-1"),
        (
            "consumers: {a: {queue: s, prefetch: 1, group: g},"
            " b: {queue: whole, prefetch: 1, group: g}}",
            "reads other messages",
        ),
    ],
)
def test_a_mistake_is_refused_with_its_line(brokersim, lines, said):
    done = brokersim("check", HEAD + lines)
    assert done.returncode == 2
    assert re.search(r"s\.yaml:[67]:", done.stderr)
    assert said in done.stderr


@pytest.mark.parametrize(
    ("lines", "codes"),
    [
        (reader("count: 3, service: 40ms"), set()),
        (reader("count: 3, service: 60ms"), {"overloaded"}),
        (reader("on_failure: requeue"), {"no-effect"}),
        (reader("give_up: {after: 3, routing_key: q}"), {"no-effect"}),
        ("consumers: {c: {queue: [s, whole], prefetch: 1, count: 4}}", {"idle-readers"}),
        (reader("") + "timeline: [{at: 1s, rebalance: queues.q}]", {"no-effect"}),
        (reader("") + "timeline: [{at: 1s, rebalance: all}]", set()),
        (reader("filter: eu"), {"no-effect"}),
        (
            "consumers: {c: {queue: s, prefetch: 5, filter: us}, d: {queue: q,"
            " publishes: [{routing_key: s, filter_value: {cycle: [eu, us]}}]}}",
            set(),
        ),
        ("", {"undrained"}),
    ],
)
def test_check_knows_how_streams_are_read(brokersim, lines, codes):
    done = brokersim("check", HEAD + SENDS + lines)
    assert set(re.findall(r"\[([a-z-]+)\]$", done.stdout, re.MULTILINE)) == codes, done.stderr


@pytest.mark.parametrize(
    ("lines", "warnings"),
    [
        ("", set()),
        (reader("service: 10ms"), set()),
        (reader("stop: 5s"), set()),
        (reader("service: 100ms"), {("unstable", "consumers.c")}),
        (
            reader("") + "timeline: [{at: 5s, stop: consumers.c, for: 1s}]",
            {("skipping", "consumers.c")},
        ),
    ],
)
def test_only_a_lag_is_a_backlog(brokersim, lines, warnings):
    (run,) = runs_of(brokersim("run", HEAD + SENDS + lines, "--json"))
    found = {(one["code"], one["subject"]) for one in run["warnings"]}
    assert {one for one in found if one[0] not in ("few-samples", "short-run")} == warnings


def test_compare_varies_the_prefetch(brokersim):
    assert len(runs_of(brokersim("compare", HEAD + SENDS + reader(""), "--json"))) == 3


def test_the_lag_is_plotted_and_in_the_report(brokersim, tmp_path):
    crash = "timeline: [{at: 8s, crash: consumers.c, for: 4s}]"
    done = brokersim("run", HEAD + SENDS + reader("offset: stored") + crash, "-o", tmp_path / "r")
    assert "c: read twice" in done.stdout, done.stderr
    assert "age of the oldest" in (tmp_path / "r/plots/lag.svg").read_text()
    assert "c: read twice" in (tmp_path / "r/plots/unread_and_reread.svg").read_text()
    assert "Read twice" in (tmp_path / "r/report.html").read_text()


def test_the_examples_of_the_manual_hold(brokersim):
    examples = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/streams.md").read_text(), re.DOTALL)
    assert len(examples) >= 3
    for example in examples:
        assert brokersim("run", example, "--replications", "1").returncode == 0


# With 80, a frozen member hears of a partition that has since gone to another.
SEEDS = sorted({*range(int(os.environ.get("BROKERSIM_SEEDS", "20"))), 80})


def random_scenario(seed):
    dice = random.Random(seed)
    consumer = {
        "queue": "whole",
        "count": dice.randint(1, 4),
        "single_active": dice.random() < 0.7,
        "prefetch": dice.choice([4, 20]),
        "concurrency": dice.randint(1, 3),
        "ack_every": dice.choice([1, 1, 2]),
        "on_stop": dice.choice(["return", "drain", "finish"]),
        "heartbeat": "2s",
        "spread": True,
        "failure": {"chance": dice.choice([0, 0.05])},
        "on_failure": "crash",
        "restart": "100ms",
        "store_offset": {"messages": dice.choice([1, 3])},
    }
    producer = {
        "exchange": "whole",
        "routing_key": {"zipf": {"keys": 20}},
        "rate": "10/s",
        "messages": 200,
        "work": {"exponential": "50ms"},
        "hold": dice.choice(["0", "300ms"]),
        "confirms": {"retries": 1000, "timeout": "3s"},
    }
    faults = [{verb: "consumers.c", "count": 1} for verb in ("crash", "stop", "freeze")]
    if has_nodes := seed % 2:
        faults += [{"crash": "nodes.a"}, {"stop": "nodes.b"}, {"freeze": "nodes.c"}]
    timeline = [
        {"at": f"{dice.randint(1, 20_000)}ms", "for": "6s", **fault}
        for fault in dice.choices(faults, k=4)
    ]
    return {
        "duration": "5min",
        "replications": 1,
        "seed": seed,
        "network": {"latency": {"exponential": "5ms"}},
        **({"cluster": {"nodes": ["a", "b", "c"]}} if has_nodes else {}),
        "super_streams": {"whole": {"partitions": 3}},
        "producers": {"p": producer},
        "consumers": {"c": consumer},
        "timeline": timeline,
    }


@pytest.mark.parametrize("seed", SEEDS)
def test_with_stored_offsets_no_fault_leaves_a_message_unread(brokersim, seed):
    scenario = random_scenario(seed)
    consumer = scenario["consumers"]["c"]
    (run,) = runs_of(brokersim("run", json.dumps(scenario), "--json"))
    value = {name: metric["value"] for name, metric in run["metrics"].items()}
    assert value["total.completed"] == 200 * (1 if consumer["single_active"] else consumer["count"])
    assert value["total.duplicates"] == value["consumers.c.read_twice"]
    for name in ("total.lost", "total.discarded", "total.unfinished", "consumers.c.lag.final"):
        assert value[name] == 0, name
