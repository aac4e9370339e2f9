"""A scenario's `ranges`, used as a user would."""

import json

import pytest
from program import run_program

SCENARIO = """
duration: 10s
replications: 2
queues: {work: {}}
producers:
  web: {routing_key: work, rate: 100/s, arrivals: constant}
consumers:
  pool: {queue: work, count: 2, prefetch: 1, service: 10ms}
expect: [consumers.pool.busy_share < 62%]
ranges:
  pool:
    guess: {consumers.pool.service: 10ms}
    alternatives:
      - {consumers.pool.service: 4ms}
      - {consumers.pool.service: 16ms}
"""
BUSY = "consumers.pool.busy_share"


@pytest.fixture
def brokersim(tmp_path):
    def run(command, *arguments, scenario=SCENARIO, status=0):
        if scenario:
            (tmp_path / "shop.yaml").write_text(scenario)
            arguments = ("shop.yaml", *arguments)
        done = run_program(command, *arguments, status=status, cwd=tmp_path)
        return json.loads(done.stdout) if "--json" in arguments else done.stdout + done.stderr

    return run


def near(*values):
    return pytest.approx(list(values), abs=0.002)


def codes(run):
    return [warning["code"] for warning in run["warnings"]]


def test_a_run_gives_the_best_guess_and_its_range(brokersim):
    [run] = brokersim("run", "--json")["runs"]
    assert [run["metrics"][BUSY]["value"], *run["metrics"][BUSY]["range"]] == near(0.5, 0.2, 0.8)
    [checked] = run["expectations"]
    assert checked["holds"]
    assert checked["holds_in_part"]
    text = brokersim("run")
    assert "4 ms to 16 ms" in text
    assert "holds for only a part of the range" in text


def test_without_ranges_the_summary_has_none(brokersim):
    [run] = brokersim("run", "--json", "--set", "ranges=null")["runs"]
    assert "alternatives" not in run
    assert "range" not in run["metrics"][BUSY]
    assert "holds_in_part" not in run["expectations"][0]


def test_threads_change_nothing(brokersim):
    vary = ["--vary", "load=0.5,1", "--json"]
    assert brokersim("compare", *vary, "-j1") == brokersim("compare", *vary, "-j4")


def test_differences_are_taken_alternative_by_alternative(brokersim):
    runs = brokersim("compare", "--vary", "consumers.pool.count=2,4", "--json")["runs"]
    assert runs[1]["metrics"][BUSY]["range"] == near(0.1, 0.4)
    assert runs[1]["differences"][BUSY]["range"] == near(-0.4, -0.1)


@pytest.mark.parametrize(
    ("arguments", "scenario"),
    [
        (["--set", "consumers.pool.service=8ms"], SCENARIO),
        (["--set", "consumers.pool.service=10ms"], SCENARIO),
        (["--set", "consumers.*.service=8ms"], SCENARIO),
        (["--set", "consumers.pool={queue: work, service: 1ms}"], SCENARIO),
        ([], SCENARIO.replace("1, service: 10ms", "1, service: 8ms")),
        ([], SCENARIO.replace("1, service: 10ms", "1")),
    ],
)
def test_a_changed_value_holds_in_every_alternative(brokersim, arguments, scenario):
    [run] = brokersim("run", "--json", *arguments, scenario=scenario)["runs"]
    assert "range" not in run["metrics"][BUSY]
    assert "range-overridden" in codes(run)


def test_the_rest_of_an_alternative_still_applies(brokersim, tmp_path):
    scenario = SCENARIO.replace("service: 16ms}", "service: 16ms, consumers.pool.speed: 2}")
    change = ["--set", "consumers.pool.service=8ms", "--json"]
    summary = brokersim("run", *change, "-o", "out", "--no-plots", scenario=scenario)
    assert summary["runs"][0]["metrics"][BUSY]["range"] == near(0.2, 0.4)
    assert brokersim("run", "out/scenario.yaml", "--json", scenario=None) == summary


def test_many_ranges_cost_no_more_runs_than_the_longest(brokersim):
    scenario = SCENARIO + "  traffic: {alternatives: [{load: 0.5}, {load: 1}, {load: 1.2}]}\n"
    [run] = brokersim("run", "--json", scenario=scenario)["runs"]
    assert run["alternatives"] == 3
    assert run["metrics"][BUSY]["range"] == near(0.1, 0.96)


def test_an_overloaded_alternative_is_named(brokersim):
    scenario = SCENARIO.replace("16ms", "40ms")
    assert "open-range" in codes(brokersim("run", "--json", scenario=scenario)["runs"][0])
    limited = scenario + "limits: {live_messages: 100}\n"
    [run] = brokersim("run", "--json", scenario=limited)["runs"]
    assert "hit a limit" in run["warnings"][-1]["message"]
    assert run["expectations"][0]["holds_in_part"]


@pytest.mark.parametrize("search", [[], ["--bisect"]])
def test_tune_gives_the_range_of_its_answer(brokersim, search):
    arguments = ["--minimize", "consumers.pool.count=1..8", *search]
    summary = brokersim("tune", *arguments, "--json")
    answers = [summary[key] for key in ("best_in_some", "best", "best_in_all")]
    assert [answer["consumers.pool.count"] for answer in answers] == [1, 2, 3]
    assert "1 holds in the most favourable alternative, and 3 in all" in brokersim(
        "tune", *arguments
    )


def test_a_sweep_has_ranges(brokersim):
    runs = brokersim("sweep", "--vary", "consumers.pool.count=2,4", "--json")["runs"]
    assert runs[1]["metrics"][BUSY]["range"] == near(0.1, 0.4)


def test_theory_says_that_it_takes_the_best_guess(brokersim):
    scenario = SCENARIO.replace(", arrivals: constant", "").replace("count: 2", "count: 1")
    scenario = scenario.replace("100/s", "20/s")
    assert "leaves out its `ranges`" in brokersim("theory", scenario=scenario)


def test_the_report_shows_ranges(brokersim, tmp_path):
    brokersim("run", "-o", "out")
    assert "range 4 ms to 16 ms" in (tmp_path / "out/report.html").read_text()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("pool.service: 4ms", "pol.service: 4ms", 'shop.yaml:14:10: the path "consumers.pol'),
        ("service: 4ms", "service: fast", "shop.yaml:14:10: service"),
        ("consumers.pool.service: 4ms", "seed: 2", "an alternative cannot set seed"),
        ("alternatives:", "alternative:", "alternatives"),
        ("ranges:", "ranges:\n  a: {alternatives: []}", "needs from 1 to 50 items"),
        ("ranges:", "ranges:\n  a: {alternatives: [{consumers.*.service: 1ms}]}", "also sets"),
    ],
)
def test_mistakes_are_named(brokersim, old, new, message):
    assert message in brokersim("check", scenario=SCENARIO.replace(old, new), status=2)
