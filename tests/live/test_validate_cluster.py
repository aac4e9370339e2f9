"""What `./dev validate-cluster` does without a node: its refusals, its faults and its verdicts."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

HARNESS = Path(__file__).parents[2] / "bench" / "cluster"
sys.path.insert(0, str(HARNESS))

from readings import alarm_seconds  # noqa: E402
from validate_cluster import RealRun, describe, report  # noqa: E402
from verdict import Verdict, judge, spoilers  # noqa: E402

PLAYER = Path(os.environ["BROKERSIM_BUILD"]) / "bench" / "cluster" / "cluster_player"
pytestmark = pytest.mark.skipif(not PLAYER.exists(), reason="built without OpenSSL")
THREE_NODES = "cluster: {nodes: [a, b, c]}\n"


@pytest.fixture
def scenario(tmp_path):
    def write(more):
        path = tmp_path / "test.yaml"
        path.write_text(
            "duration: 60s\nqueues: {q: {}}\n"
            "producers: {p: {routing_key: q, rate: 1/s, arrivals: constant, stop: 10s}}\n"
            f"{'' if 'cluster:' in more else THREE_NODES}{more}\n"
        )
        return path

    return write


def validate(*arguments):
    """There is no RabbitMQ where it is told to look."""
    command = [
        HARNESS / "validate_cluster.py",
        "--player",
        PLAYER,
        "--rabbitmq",
        "none",
        *arguments,
    ]
    done = subprocess.run([sys.executable, "-B", *command], capture_output=True, text=True)
    return done.returncode, done.stderr


@pytest.mark.parametrize(
    ("more", "name"),
    [
        ("timeline: [{at: 1s, power_off: nodes.a, for: 20s}]", '"power_off nodes.a"'),
        ("timeline: [{at: 1s, crash: nodes.a, for: 3s}]", "`for` includes the boot"),
        (
            "timeline: [{at: 1s, stop: nodes.a, for: 20s}, {at: 5s, freeze: nodes.a, for: 1s}]",
            '"freeze nodes.a" during "stop nodes.a"',
        ),
        ("timeline: [{at: 1s, purge: queues.q}]", "purge queues.q"),
        ("timeline: [{every: 10ms, freeze: nodes.a, for: 1ms}]", "1000 faults"),
        ("broker: {disk_limit: 1GB}", "broker.disk_limit"),
        ('broker: {version: "3.13"}', "broker.version"),
        ("cluster: {nodes: [a, b], latency: 20ms}", "cluster.latency"),
        ("cluster: {nodes: [a, b, c, d, e, f]}", "at most 5"),
        ("consumers: {c: {queue: own, declare: {queues: {own: {node: b}}}}}", "queues.own"),
        ("dispatch: random", "dispatch: random"),
    ],
)
def test_what_real_nodes_cannot_do_is_refused_by_name(scenario, more, name):
    status, message = validate(scenario(more))
    assert status == 2
    assert name in message


def test_predictions_are_saved_without_a_node(scenario, tmp_path):
    saved = tmp_path / "saved.json"
    path = scenario("timeline: [{at: 20s, crash: nodes.a, for: 20s}]")
    assert validate(path, "--predict", saved) == (0, "")
    assert json.loads(saved.read_text())["test"]["total.lost"] == [10, 10]

    status, message = validate(path.rename(tmp_path / "other.yaml"), "--against", saved)
    assert status == 2
    assert "no prediction for other" in message


def test_faults_that_are_drawn_are_those_of_the_first_replication(scenario):
    plan = describe(
        PLAYER, scenario("timeline: [{every: {exponential: 5s}, alarm: disk, for: 2s}]")
    )
    assert len(plan["faults"]) > 5
    for node, name in enumerate("abc"):
        seconds = last = 0
        for fault in (one for one in plan["faults"] if one.node == node):
            seconds += min(fault.until, 60) - max(fault.at, last)
            last = min(fault.until, 60)
        simulated = plan["simulated"]["metrics"][f"nodes.{name}.alarm_s"]["values"][0]
        assert seconds == pytest.approx(simulated, abs=1e-3)


def test_like_faults_that_overlap_are_one(scenario):
    entries = "[{at: 1s, crash: [nodes.a, nodes.b], for: 12s}, {at: 9s, crash: nodes.a, for: 6s}]"
    faults = describe(PLAYER, scenario(f"timeline: {entries}"))["faults"]
    assert [(one.node, one.at, one.until) for one in faults] == [(0, 1, 15), (1, 1, 13)]


@pytest.mark.parametrize(
    ("figure", "low", "high", "agrees", "in_degree", "in_kind"),
    [
        ("total.completed", 1000, 1000, [980, 1020], [979, 1021, 500], [499]),
        ("total.duplicates", 0, 2, [0, 7], [], [8]),
        ("total.lost", 0, 0, [0], [], [1]),
        ("total.lost_confirmed", 100, 200, [90, 220], [89, 400], [0, 401]),
        ("consumers.c.disconnects", 2, 2, [2], [1, 3], [0, 5]),
        ("consumers.c.latency_ms.max", 2, 3, [0, 1503], [], [10_000]),
        ("consumers.c.latency_ms.max", 30_000, 30_000, [27_000], [26_000], [185_000]),
        ("nodes.a.alarm_s", 20, 20, [15, 25], [26], [0]),
    ],
)
def test_the_rule(figure, low, high, agrees, in_degree, in_kind):
    for verdict, values in zip(Verdict, (agrees, in_degree, in_kind), strict=True):
        assert [judge(figure, real, low, high) for real in values] == [verdict] * len(values)


def test_a_scenario_gets_its_worst_verdict_unless_it_is_spoilt(capsys):
    prediction = {"total.completed": (100, 100), "total.lost": (0, 0)}
    figures = {"total.completed": 99, "total.lost": 1}
    assert (
        report(RealRun(figures, [], spoilers([("boot", 2.9)], 0.9)), prediction)
        == "differs in kind"
    )
    assert "total.lost 1 0 differs in kind" in " ".join(capsys.readouterr().out.split())
    for late in (spoilers([("boot", 3.1)], 0), spoilers([], 1.1)):
        assert report(RealRun(figures, [], late), prediction) == "spoilt"


def test_a_node_has_its_own_alarms_until_they_clear_or_it_dies():
    log = "".join(
        f"1970-01-01 00:00:{second}.000000+00:00 [warning] <0.1.0> "
        f"{resource} resource limit alarm {change} on node {node}\n"
        for second, resource, change, node in [
            (10, "memory", "set", "n1@localhost."),
            (12, "disk", "set", "n1@localhost."),
            (13, "memory", "cleared", "n1@localhost"),
            (15, "disk", "cleared", "n1@localhost"),
            (20, "memory", "set", "n2@localhost."),
            (30, "memory", "set", "n1@localhost."),
            (50, "disk", "set", "n1@localhost."),
        ]
    )
    assert alarm_seconds(log, "n1@localhost", [32], 11, 53) == 4 + 2 + 3
