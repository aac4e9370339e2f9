"""Intervals, `tune`, `theory` and the warm-up warning, against queueing formulas."""

import math

import pytest
from program import brokersim, refusal, summary, value, warnings, write_scenario


def markovian(folder, rate, work_ms, consumers=None, **top):
    producer = {"rate": f"{rate}/s", "work": {"exponential": f"{work_ms}ms"}}
    top.setdefault("sample_interval", top["duration"])
    return write_scenario(folder, producer, consumers or {}, dispatch="fair", **top)


def erlang_c_wait_ms(servers, load, work_ms):
    if servers <= load:
        return math.inf
    last = load**servers / math.factorial(servers) * servers / (servers - load)
    chance = last / (last + sum(load**n / math.factorial(n) for n in range(servers)))
    return chance * work_ms / (servers - load)


def test_the_interval_covers_the_true_mean_of_mm1_95_times_in_100(tmp_path):
    scenario = markovian(tmp_path, 50, 10, duration="21s", warmup="1s")
    runs = summary("sweep", scenario, "--vary=seed=1..200")["runs"]
    estimates = [run["metrics"]["total.latency_ms.mean"] for run in runs]
    true_mean_ms = 1000 / (100 - 50)
    covered = sum(abs(one["value"] - true_mean_ms) <= one["ci95"] for one in estimates)
    # 190 is expected, and a binomial count lies outside these bounds once in 300 times.
    assert 181 <= covered <= 198
    assert not [run["name"] for run in runs if warnings(run, "short-warmup")]


@pytest.mark.parametrize(
    ("load", "duration", "least_warned", "most_warned"),
    [(50, "1min", 0, 4), (80, "30s", 36, 40), (97, "20s", 40, 40)],
)
def test_a_run_of_mm1_covers_the_truth_or_warns(
    tmp_path, load, duration, least_warned, most_warned
):
    """bench/interval_coverage.py has the whole table."""
    scenario = markovian(tmp_path, load, 10, duration=duration)
    runs = summary("sweep", scenario, "--vary=seed=1..40")["runs"]
    silent = [run for run in runs if not warnings(run, "short-run")]
    assert least_warned <= len(runs) - len(silent) <= most_warned
    for name, in_means in {"mean": 1, "p95": math.log(20), "p99": math.log(100)}.items():
        truth = in_means * 1000 / (100 - load)
        figures = [run["metrics"][f"total.latency_ms.{name}"] for run in silent]
        assert sum(abs(one["value"] - truth) > one["ci95"] for one in figures) <= 4


def test_ten_minutes_at_80_percent_are_long_enough(tmp_path):
    scenario = markovian(tmp_path, 80, 10, duration="10min", replications=1)
    runs = summary("sweep", scenario, "--vary=seed=1..10")["runs"]
    assert not [run["name"] for run in runs if run["warnings"]]


def test_many_replications_show_the_bias_of_an_empty_start(tmp_path):
    """Messages that end in the first second are the quick ones, which lowers the mean by 0.5%."""
    producer = {"rate": "20/s", "work": {"exponential": "200ms"}}
    scenario = write_scenario(tmp_path, producer, {"concurrency": 100}, duration="40s")
    assert not warnings(summary("run", scenario)["runs"][0], "short-run")
    [said] = warnings(summary("run", scenario, "--replications=100")["runs"][0], "short-run")
    enough = said.partition("Set warmup to ")[2].split()[0]
    [run] = summary("run", scenario, "--replications=100", f"--set=warmup={enough}")["runs"]
    assert not run["warnings"]


def test_a_percentile_is_known_no_better_than_its_bucket(tmp_path):
    producer = {"rate": "1/s", "work": {"uniform": ["100ms", "100.01ms"]}}
    scenario = write_scenario(tmp_path, producer, {}, duration="100s")
    median = summary("run", scenario)["runs"][0]["metrics"]["total.latency_ms.p50"]
    assert max(median["values"]) - min(median["values"]) < 0.001
    assert 0 < abs(median["value"] - 100.005) <= median["ci95"] < 0.4


@pytest.mark.parametrize("way", [[], ["--bisect"]])
def test_tune_finds_the_servers_that_erlang_c_gives(tmp_path, way):
    expect = ["queues.q.wait_ms.mean < 13ms"]
    scenario = markovian(tmp_path, 80, 100, duration="150s", warmup="5s", expect=expect)
    needed = next(n for n in range(1, 99) if erlang_c_wait_ms(n, 8, 100) < 13)
    assert needed == 11  # which wait 8.2 ms, and ten 20.5 ms
    result = summary("tune", scenario, "--minimize=consumers.c.count=7..20", *way)
    assert result["best"] == {"consumers.c.count": needed}
    assert not any(warnings(run, "within-noise") for run in result["runs"])


def test_tune_says_when_the_bound_is_the_true_value(tmp_path):
    expect = [f"queues.q.wait_ms.mean < {erlang_c_wait_ms(3, 2, 100):.1f}ms"]
    scenario = markovian(tmp_path, 20, 100, duration="100s", warmup="5s", expect=expect)
    assert "within noise" in brokersim("tune", scenario, "--minimize=consumers.c.count=3..5").stdout


def test_a_value_that_passes_by_luck_is_caught_on_fresh_seeds(tmp_path):
    scenario = markovian(tmp_path, 50, 10, duration="5s", replications=2)
    runs = summary("sweep", scenario, "--vary=seed=1..8")["runs"]
    means = [value(run, "total.latency_ms.mean") for run in runs]
    lucky = max(range(7), key=lambda index: means[index + 1] - means[index])
    expect = f"--set=expect=[total.latency_ms.mean < {(means[lucky] + means[lucky + 1]) / 2}]"
    result = summary(
        "tune", scenario, "--minimize=consumers.c.count=1,4", expect, "--seed", lucky + 1
    )
    assert [run["expectations"][0]["holds"] for run in result["runs"]] == [True, False, True, True]
    assert result["best"] == {"consumers.c.count": 4}


def test_theory_prints_the_exact_result_beside_the_simulated(tmp_path):
    consumers = {"fast": {"priority": 1}, "slow": {"speed": 0.5}}
    scenario = markovian(tmp_path, 240, 5, consumers, duration="100s", warmup="2s")
    result = summary("theory", scenario)
    assert result["theory"]["metrics"]["total.latency_ms.mean"] == pytest.approx(18.478, abs=5e-4)
    simulated = result["runs"][0]["metrics"]["total.latency_ms.mean"]
    assert simulated["value"] == pytest.approx(18.478, abs=2 * simulated["ci95"])
    shown = brokersim("theory", scenario, "--set=duration=3s").stdout
    assert ["total.latency_ms.mean", "18.478", "ms"] in [
        row.split()[:3] for row in shown.split("\n")
    ]


def test_theory_says_which_assumptions_fail(tmp_path):
    scenario = markovian(tmp_path, 50, 10, duration="1s", network={"latency": "1ms"})
    message = refusal("theory", scenario, "--set=producers.p.arrivals=constant")
    assert "Poisson" in message
    assert "network" in message
    assert "has nodes" in refusal("theory", scenario, "--set=cluster={nodes: [a, b]}")


@pytest.fixture
def filling(tmp_path):
    """A thousand workers of 10 s each, whose backlog rises as 1 - exp(-t / 10 s)."""
    return markovian(tmp_path, 50, 10_000, {"concurrency": 1000}, duration="100s", replications=3)


def warm_up_advice(scenario, *settings):
    result = summary("run", scenario, *(f"--set={setting}" for setting in settings))
    return warnings(result["runs"][0], "short-warmup")


def test_a_short_warm_up_is_noticed_whatever_the_sample_interval(filling):
    [advice] = warm_up_advice(filling)
    assert warm_up_advice(filling, "sample_interval=70ms") == [advice]
    # The mean over 100 s is 10% short, and after 20 s 86% of the backlog is there.
    assert any(f"{percent}% too low" in advice for percent in range(7, 13))
    enough = advice.partition("Set warmup to ")[2].split()[0]
    assert 20 <= int(enough.removesuffix("s")) <= 50
    assert not warm_up_advice(filling, f"warmup={enough}", "duration=140s")


@pytest.mark.parametrize(
    "setting",
    [
        "producers.p.messages=5000",
        "producers.p.rate=[{for: 1s, rate: 49/s}, {for: 99s, rate: 50/s}]",
        "timeline=[{at: 90s, set: {consumers.c.speed: 1.1}}]",
        "producers.p.start=1s",
    ],
)
def test_a_scenario_that_means_to_change_gets_no_warm_up_warning(filling, setting):
    assert not warm_up_advice(filling, setting)


def test_ordinary_steady_runs_get_no_warning_of_warm_up_or_growth(tmp_path):
    scenario = markovian(tmp_path, 1, 10, duration="30s")
    grid = ["--vary=producers.p.rate=1/s,30/s,80/s", "--vary=replications=1,4", "--vary=seed=1..15"]
    runs = summary("sweep", scenario, *grid)["runs"]
    assert not [
        one["name"] for one in runs if warnings(one, "short-warmup") + warnings(one, "unstable")
    ]
