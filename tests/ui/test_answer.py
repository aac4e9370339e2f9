"""The sentences of `answer` say what the figures show, and no more."""

import json
import re
from pathlib import Path

import pytest

SLOW_WORKER = Path(__file__).parents[2] / "scenarios/dispatch/slow-worker.yaml"
STEADY = """\
duration: 20s
replications: 3
queues: {work: {}}
producers: {web: {routing_key: work, rate: 10/s, arrivals: constant}}
consumers: {worker: {queue: work, prefetch: 1, service: 50ms}}
network: {latency: 0}
"""


@pytest.fixture
def answer(folder, brokersim):
    def answer(command, *words, text=STEADY, status=0):
        (folder / "x.yaml").write_text(text)
        return json.loads(brokersim(command, "x.yaml", *words, "--json", status=status))["answer"]

    return answer


def test_a_comparison_names_the_change_with_its_figures(folder, brokersim):
    summary = json.loads(brokersim("compare", str(SLOW_WORKER), "--json"))
    sentence = re.fullmatch(
        r"Compared with round-robin dispatch, fair dispatch cuts p99 latency "
        r"from (\S+) to (\S+) ms, at the same throughput\.",
        summary["answer"][0],
    )
    figures = [run["metrics"]["total.latency_ms.p99"]["value"] for run in summary["runs"][:2]]
    assert list(map(float, sentence.groups())) == pytest.approx(figures, 0.005)


def test_one_run_has_its_figures(answer):
    assert answer("run") == [
        "Throughput is 10/s, with a median latency of 50 ms and a p99 of 50 ms."
    ]
    batch = answer("run", "--set", "producers.web.messages=10")
    assert batch[0].startswith("10 messages are done after 950 ms")


def test_chance_is_not_taken_for_a_difference(answer):
    noisy = STEADY.replace("50ms", "{exponential: 80ms}").replace(", arrivals: constant", "")
    assert answer("compare", "--vary", "seed=1,2,3", text=noisy)[0].startswith("Any difference")
    once = answer("compare", "--vary", "consumers.worker.service=50ms,20ms", "--replications", "1")
    assert once[0].startswith("In a single replication, ")


def test_failures_losses_and_growth_come_first(answer):
    failing = answer("run", text=STEADY + "expect: [total.latency_ms.p99 < 20ms]\n", status=1)
    assert failing[0] == "An expectation fails: total.latency_ms.p99 < 20ms (it is 50 ms)."
    crash = STEADY + "timeline: [{at: 5020ms, crash: consumers.worker, for: 1s}]\n"
    losing = answer("compare", "--vary", "consumers.worker.ack=after,before", text=crash)
    assert losing[0] == "“ack=before” loses 1 message; “ack=after” loses none."
    growing = answer("compare", "--vary", "load=1,4")
    assert growing[0] == "The backlog of queue work is still growing at the end with “load=4”."


def test_work_that_is_left_undone_is_not_finished_sooner(answer):
    text = STEADY.replace("rate: 10/s", "messages: 20, rate: 10/s") + (
        "expect: [total.last_completion_s < 5]\n"
        "variants: {whole: {}, stopped: {consumers.worker.stop: 1s}}\n"
    )
    assert "time to finish" not in " ".join(answer("compare", text=text))


def test_each_search_says_what_it_found(answer):
    axis = "consumers.worker.service=20ms,50ms,80ms"
    assert answer("sweep", "--vary", axis) == [
        "Over 3 points, p99 latency ranges from 80 ms at “service=80ms” to 20 ms at “service=20ms”."
    ]
    goal = STEADY + "expect: [total.latency_ms.p99 < 60ms]\n"
    assert answer("tune", "--maximize", axis, text=goal)[0] == (
        "The greatest consumers.worker.service that meets every expectation is 50ms."
    )
    safe = STEADY + "expect: [total.lost == 0]\n"
    faults = ["--budget", "5", "--targets", "consumers.worker"]
    assert answer("chaos", *faults, text=safe) == [
        "Every expectation held under 5 schedules of faults."
    ]
    poisson = STEADY.replace(", arrivals: constant", "")
    assert re.match(
        r"Theory \(M/D/1\) puts mean latency at 75 ms; the simulation",
        answer("theory", text=poisson)[0],
    )


def test_a_bare_value_is_never_left_after_two_figures(answer):
    variants = """\
variants:
  slow: {consumers.worker.service: 100ms, consumers.worker.prefetch: 0, producers.web.rate: 5/s}
  quick: {}
  quicker: {consumers.worker.service: 20ms, producers.web.rate: 20/s}
"""
    first, second = answer("compare", text=STEADY + variants)
    assert "raises throughput" in first
    assert "cuts p99 latency" in first
    assert second.startswith("For throughput, “quick” gives 10")
