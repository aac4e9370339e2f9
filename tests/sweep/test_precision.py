"""`--precision`, on M/M/1 with 10 ms of work."""

import json

import pytest
from program import brokersim, refusal, summary, warnings, write_scenario

HEADLINES = ["throughput", "latency_ms.mean", "latency_ms.p50", "latency_ms.p99"]


@pytest.fixture
def scenario(tmp_path):
    producer = {"rate": "20/s", "work": {"exponential": "10ms"}}
    return write_scenario(tmp_path, producer, {}, duration="40s", sample_interval="10s")


def widest(run, names=HEADLINES):
    figures = [run["metrics"][f"total.{name}"] for name in names]
    return max(figure["ci95"] / figure["value"] for figure in figures)


def test_it_goes_on_until_the_headlines_are_that_precise(scenario):
    assert widest(summary("run", scenario)["runs"][0]) > 0.04
    result = summary("run", scenario, "--precision=4%")
    [run] = result["runs"]
    assert 0.02 < widest(run) <= 0.04
    assert len(run["metrics"]["total.throughput"]["values"]) == result["replications"]
    assert run["warnings"] == []
    said = f"The precision of 4% was reached with {result['replications']} replications."
    assert said in brokersim("run", scenario, "--precision=0.04").stdout


def test_it_holds_what_expect_names_to_it_over_the_window_of_each(scenario):
    def replications(*expect):
        return summary("run", scenario, "--precision=15%", f"--set=expect={json.dumps(expect)}")[
            "replications"
        ]

    assert replications("total.lost == 0", "total.latency_ms.max > 0") == 10
    assert replications("total.generated > 0") == 10
    assert replications({"that": "total.generated > 0", "to": "100ms"}) > 40


def test_threads_and_the_stored_scenario_give_the_same_bytes(scenario, tmp_path):
    options = ["--vary=producers.p.rate=10/s,20/s", "--precision=8%", "--json"]
    folder = tmp_path / "result"
    first = brokersim("compare", scenario, *options, "-j1", "-o", folder, "--no-plots").stdout
    result = json.loads(first)
    assert result["replications"] > 10
    assert all(widest(run) <= 0.08 for run in result["runs"])
    assert brokersim("compare", scenario, *options, "-j3").stdout == first
    assert brokersim("compare", folder / "scenario.yaml", "--json").stdout == first
    assert brokersim("compare", folder / "scenario.yaml", *options).stdout == first


def test_it_says_when_it_stops_at_the_limit(scenario):
    result = summary("run", scenario, "--precision=1%", "--max-replications=12")
    assert result["replications"] == 12
    [said] = warnings(result["runs"][0], "imprecise")
    assert "1% was not reached within the limit of 12 replications: total.latency_ms.p99" in said


def test_narrow_intervals_of_a_run_that_is_too_short_are_not_called_precise(scenario):
    options = ["--set=producers.p.rate=97/s", "--set=duration=5s", "--precision=30%"]
    [run] = summary("run", scenario, *options)["runs"]
    assert widest(run) <= 0.3
    true_mean_ms = 1000 / (100 - 97)
    assert run["metrics"]["total.latency_ms.mean"]["value"] < true_mean_ms / 2
    assert warnings(run, "short-run")
    assert "too short" in warnings(run, "imprecise")[0]
    assert "was reached" not in brokersim("run", scenario, *options).stdout


@pytest.mark.parametrize("share", ["2", "0", "100%", "-2%", "nan", "fine", ""])
def test_a_precision_must_be_a_share(scenario, share):
    assert "write it as 2% or 0.02" in refusal("run", scenario, "--precision", share)


def test_other_ways_to_choose_the_replications_are_refused(scenario):
    assert "--precision" in refusal("run", scenario, "--max-replications=20")
    assert "--precision" in refusal(
        "compare", scenario, "--vary=replications=2,3", "--precision=5%"
    )
