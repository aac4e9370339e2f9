"""The picture's data agrees with the figures of the same run, and stays small."""

import json

import pytest

RETRIES = """\
duration: 30s
replications: 1
network: {latency: 1ms}
exchanges: {in: {type: fanout}, dead: {type: fanout}}
queues:
  work: {arguments: {x-dead-letter-exchange: dead}}
  audit: {arguments: {x-max-length: 5}}
  wait:
    arguments: {x-message-ttl: 1000, x-dead-letter-exchange: "", x-dead-letter-routing-key: work}
  parked: {}
  far: {}
bindings:
  - {source: in, destination: work}
  - {source: in, destination: audit}
  - {source: dead, destination: wait}
producers:
  good: {exchange: in, rate: 10/s, arrivals: constant, stop: 20s}
  bad: {routing_key: work, messages: 3, poison: 100%}
consumers:
  worker:
    queue: work
    count: 2
    prefetch: 4
    service: 150ms
    on_failure: reject
    give_up: {after: 2, count: deaths, routing_key: parked}
shovels: {away: {src-queue: parked, dest-queue: far}}
"""


def spec(text):
    return {"file": "x.yaml", "text": text}


def counts(playback):
    edges = zip(playback["topology"]["edges"], playback["edges"], strict=True)
    return {
        (edge["from"].partition(".")[2], edge["to"].partition(".")[2]): round(
            sum(rates) * playback["frame_s"]
        )
        for edge, rates in edges
    }


def test_each_edge_carries_what_really_crossed_it(ui):
    playback = ui.call("playback", run=spec(RETRIES))
    assert counts(playback) == {
        ("good", "in"): 200,
        ("in", "work"): 200,
        ("in", "audit"): 200,
        ("bad", "work"): 3,
        ("work", "worker"): 209,
        ("work", "dead"): 6,
        ("dead", "wait"): 6,
        ("wait", "work"): 6,
        ("worker", "parked"): 3,
        ("parked", "away"): 3,
        ("away", "far"): 3,
    }
    assert playback["frame_s"] * playback["frames"] == playback["until_s"] == 30
    assert sum(playback["totals"]["throughput"]) * playback["frame_s"] == pytest.approx(200)
    assert sum(playback["totals"]["offered"]) * playback["frame_s"] == pytest.approx(203)


def test_the_instances_add_up_to_the_figures_of_the_run(ui):
    text = RETRIES + "timeline: [{at: 2s, crash: consumers.worker, count: 1, for: 3s}]\n"
    playback = ui.call("playback", run=spec(text))
    metrics = ui.call("run", runs=[spec(text)])["summary"]["runs"][0]["metrics"]
    instances = playback["parts"]["consumers.worker"]["instances"]

    def mean(key):
        return sum(sum(instance[key]) for instance in instances) / playback["frames"]

    assert mean("buffered") == pytest.approx(
        metrics["consumers.worker.buffered.mean"]["value"], 0.01
    )
    busy_share = metrics["consumers.worker.busy_share"]["value"]
    assert mean("busy") / mean("workers") == pytest.approx(busy_share, 0.01)
    assert instances[0]["workers"][30] == 0


def test_tracks_follow_a_message_through_its_retries(ui):
    window = ui.call("messages", run=spec(RETRIES), from_s=0, to_s=30)
    tracks = [
        [
            f"{state} {window['parts'][part].partition('.')[2]}"
            for _, state, part, _ in track["stops"]
        ]
        for track in window["tracks"]
        if track["message"] == "bad:0:0"
    ]
    handled = ["ready work", "sent work", "buffered worker", "handling worker", "failed worker"]
    delayed = ["sent work", "routed dead", "ready wait", "dead-lettered wait"]
    assert tracks == [
        ["sent bad", *handled, "dead-lettered work"],
        delayed,
        ["sent wait", *handled, "dead-lettered work"],
        delayed,
        ["sent wait", *handled, "forwarded worker"],
        ["sent worker", "ready parked", "sent parked", "forwarded away"],
        ["sent away", "ready far"],
    ]
    story = ui.call("story", run=spec(RETRIES), message="bad:0:0")
    assert [step["event"] for step in story["steps"]].count("failed") == 3
    assert story["steps"][0]["text"] == "It falls due at bad."


def test_a_window_has_what_consumers_hold_and_counts_what_only_waits(ui):
    text = """{duration: 1min, queues: {q: {}}, producers: {p: {routing_key: q, messages: 5000}},
              consumers: {c: {queue: q, prefetch: 3, service: 40s}}}"""
    window = ui.call("messages", run=spec(text), from_s=10, to_s=11)
    assert sorted(track["stops"][0][1] for track in window["tracks"]) == [
        "buffered",
        "buffered",
        "handling",
    ]
    assert window["left_out"] == {"queues.q": 4997}
    burst = ui.call("messages", run=spec(text), from_s=0, to_s=60)
    assert len(burst["tracks"]) <= 4000
    assert 0 < burst["to_s"] < 60


def test_a_cluster_shows_its_crash_and_its_election(ui):
    text = """{duration: 10s, cluster: {nodes: [a, b, c]}, queues: {q: {type: quorum, node: a}},
              producers: {p: {routing_key: q, rate: 20/s, nodes: [b]}},
              timeline: [{at: 4s, crash: nodes.a, for: 3s}]}"""
    playback = ui.call("playback", run=spec(text))
    crash, election = [mark for mark in playback["marks"] if mark["at_s"] < 7]
    assert (crash["kind"], crash["parts"], crash["until_s"]) == ("down", ["nodes.a"], 7)
    first, *_, last = playback["homes"]["queues.q"]
    assert first == [0, "nodes.a"]
    assert (election["kind"], election["at_s"]) == ("election", last[0])
    assert election["parts"] == ["queues.q", last[1]] != ["queues.q", "nodes.a"]


def test_hundreds_of_queues_and_thousands_of_consumers_make_a_small_playback(ui):
    names = [f"q{i}" for i in range(500)]
    scenario = {
        "duration": "10min",
        "queues": {name: {} for name in names},
        "producers": {"p": {"routing_key": {"cycle": names}, "rate": "5/s"}},
        "consumers": {name: {"queue": name, "count": 4, "service": "20s"} for name in names},
    }
    playback = ui.call("playback", run=spec(json.dumps(scenario)))
    assert len(playback["parts"]) == 1001
    assert len(json.dumps(playback, separators=",:")) < 2_500_000


def test_what_a_member_of_a_log_has_fetched_is_in_its_own_buffer(ui):
    text = """{duration: 10s, topics: {t: {partitions: 2}},
              producers: {p: {exchange: t, routing_key: {cycle: [a, b, c, d]}, rate: 50/s}},
              consumers: {c: {topic: t, count: 2, service: 50ms}}}"""
    consumer = ui.call("playback", run=spec(text))["parts"]["consumers.c"]
    own = sum(sum(instance["buffered"]) for instance in consumer["instances"])
    assert own == pytest.approx(sum(consumer["buffered"]), 0.01)
