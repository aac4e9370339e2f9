"""What clients do that a broker can see gives the same counts on a real one as in the simulator."""

import json

import pytest

QUEUES = "duration: 7s\nqueues: {q: {}, other: {}}\n"

CASES = {
    "a channel's prefetch is shared by its queues": (
        """
producers: {p: {routing_key: {cycle: [q, other]}, messages: 10}}
consumers: {c: {queue: [q, other], prefetch: 3, prefetch_scope: channel, service: 1h}}
""",
        {"total.completed": 0, "consumers.c.buffered.max": 2},
    ),
    "a widened prefetch lets others pass what is held": (
        """
producers:
  later: {routing_key: q, messages: 8, due_in: 1h}
  now: {routing_key: q, messages: 5, start: 1s}
consumers: {c: {queue: q, prefetch: 2, widen_prefetch: true}}
""",
        {"total.completed": 5, "queues.q.delivered": 13},
    ),
    "a rate limit fills the prefetch": (
        """
producers: {p: {routing_key: q, messages: 10, rate_limit: 1/h}}
consumers: {c: {queue: q, prefetch: 3, widen_prefetch: true}}
""",
        {"total.completed": 1, "queues.q.delivered": 4},
    ),
    "draining cancels and works off the buffer": (
        """
producers: {p: {routing_key: q, messages: 20, work: {cycle: [3s, 0, 0, 0, 0]}}}
consumers: {c: {queue: q, prefetch: 5, stop: 2s, on_stop: drain}}
""",
        {"total.completed": 5, "queues.q.delivered": 5},
    ),
    "a breaker leaves the rest in the queue": (
        """
producers: {p: {routing_key: q, messages: 20, poison: 1}}
consumers: {c: {queue: q, prefetch: 1, on_failure: reject, breaker: {failures: 3, pause: 1h}}}
""",
        {"consumers.c.failed": 3, "queues.q.delivered": 3, "consumers.c.breaker_trips": 1},
    ),
    "a second ack closes the channel": (
        """
producers: {p: {routing_key: q, messages: 1}}
consumers: {c: {queue: q, failure: {double_ack: 1}}}
""",
        {"total.completed": 1, "total.duplicates": 0, "consumers.c.disconnects": 1},
    ),
    "a nack with multiple makes a later ack unknown": (
        """
producers:
  slow: {routing_key: q, messages: 1, work: 3s}
  bad: {routing_key: q, messages: 1, poison: 1, start: 1500ms}
consumers: {c: {queue: q, concurrency: 2, on_failure: reject, failure: {nack_multiple: true}}}
""",
        {"queues.q.acked": 0, "queues.q.delivered": 2, "consumers.c.disconnects": 1},
    ),
    "a retry with a countdown is held by the consumer": (
        """
producers: {p: {routing_key: q, messages: 4, poison: 1}}
consumers: {c: {queue: q, retry: {attempts: 3, delay: [100ms, 1h], via: {using: due_in}}}}
""",
        {"consumers.c.failed": 8, "queues.q.delivered": 12},
    ),
    "each job takes one message": (
        """
producers: {p: {routing_key: q, messages: 6}}
consumers: {c: {queue: q, service: 50ms, autoscale: {jobs: true, max: 3, interval: 1s}}}
""",
        {"total.completed": 6, "queues.q.delivered": 6},
    ),
    "a blocking producer loses the message after a lull": (
        """
producers:
  p: {routing_key: q, messages: 2, rate: 1/5500ms, arrivals: constant, heartbeat: 1s,
      blocking: true}
consumers: {c: {queue: q}}
""",
        {"producers.p.published": 2, "total.completed": 1},
    ),
}


@pytest.fixture(scope="module")
def started(shared_host):
    return {
        name: shared_host.start_live(QUEUES + scenario, "--json")
        for name, (scenario, _) in CASES.items()
    }


@pytest.mark.parametrize("name", CASES)
def test_counts(shared_host, started, name):
    expected = CASES[name][1]
    runs = json.loads(shared_host.finish(started[name]))["runs"]
    assert [run["name"] for run in runs] == ["real", "simulated"]
    for run in runs:
        assert {metric: run["metrics"][metric]["value"] for metric in expected} == expected
