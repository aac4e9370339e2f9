"""Replays each trace that was played against RabbitMQ 4.2.5, and compares the figures.

docs/accuracy.md has the method.
"""

import functools
import json
import statistics
from pathlib import Path

import pytest
from program import summary

CASES = sorted(path.parent for path in Path(__file__).parent.glob("*/measured.json"))
SHARE_ALLOWED = {"completed": 0.05, "mean": 0.10, "p50": 0.10, "p90": 0.20, "p99": 0.20}
HOST_JITTER_MS = 1.5


@functools.cache
def real_and_simulated(case):
    simulated = summary("run", case / "scenario.yaml")["runs"][0]["metrics"]
    measured = json.loads((case / "measured.json").read_text())
    return {
        name: (statistics.median(runs), simulated[name]["value"]) for name, runs in measured.items()
    }


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_each_figure_is_near_the_real_one(case):
    for name, (real, simulated) in real_and_simulated(case).items():
        share = 0.02 if name == "total.completed" else SHARE_ALLOWED[name.rpartition(".")[2]]
        jitter = HOST_JITTER_MS if "_ms" in name else 0
        assert simulated == pytest.approx(real, rel=share, abs=jitter), name


def test_the_median_error_is_within_two_percent():
    assert len(CASES) == 8
    pairs = [pair for case in CASES for pair in real_and_simulated(case).values()]
    assert statistics.median(abs(simulated / real - 1) for real, simulated in pairs) <= 0.02
