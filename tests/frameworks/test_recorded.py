"""Replays the traces that real Celery and Symfony workers were given, and compares the figures.

docs/accuracy.md has the method, and measure.py makes the recordings.
"""

import json
import os
import statistics
from pathlib import Path

import pytest
from figures import COUNTS, WAITS, misses, simulate

SEEDS = sorted(Path(__file__).parent.glob("recorded/seed-*"))
# That real worker was killed in the millisecond between two tasks, and so lost one task fewer.
KNOWN_DIFFERENCES = {("celery", "seed-5", "killed", "completed"): 1}


def mean_of(runs, variant):
    return {name: statistics.mean(run[variant][name] for run in runs) for name in COUNTS + WAITS}


@pytest.mark.parametrize("framework", ["celery", "symfony"])
def test_the_simulation_is_near_the_real_workers(framework, tmp_path):
    assert len(SEEDS) == 5
    program = Path(os.environ["BROKERSIM"])
    simulated = [simulate(program, framework, seed, tmp_path) for seed in SEEDS]
    real = [json.loads((seed / f"{framework}-real.json").read_text()) for seed in SEEDS]
    for variant in simulated[0]:
        for seed, ours, theirs in zip(SEEDS, simulated, real, strict=True):
            for name in COUNTS:
                place = (framework, seed.name, variant, name)
                difference = theirs[variant][name] - ours[variant][name]
                assert difference == KNOWN_DIFFERENCES.get(place, 0), place
        # One run's waits depend on races, in which two real runs differ too.
        missed = misses(mean_of(simulated, variant), mean_of(real, variant))
        assert [name for name in missed if name in WAITS] == [], variant
