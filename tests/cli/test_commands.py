"""`run` and `compare`, used as a user would."""

import csv
import json
import shutil
import statistics

import pytest
from program import run_program

SCENARIO = """
duration: 20s
network: {latency: {exponential: 1ms}}
queues: {work: {}}
producers:
  web: {routing_key: work, rate: 100/s, work: {exponential: 12ms}}
  replay: {routing_key: work, trace: arrivals.csv}
consumers:
  pool: {queue: work, count: 2, prefetch: 10, failure: {chance: 5%}}
timeline: [{every: {exponential: 5s}, crash: consumers.pool, count: 1, for: 1s}]
"""


@pytest.fixture
def brokersim(tmp_path):
    (tmp_path / "shop.yaml").write_text(SCENARIO)
    (tmp_path / "arrivals.csv").write_text("time_ms,work_ms\n5,20\n900,30\n")

    def run(*arguments, status=0):
        done = run_program(*arguments, status=status, cwd=tmp_path)
        return done.stdout if status == 0 else done.stdout + done.stderr

    return run


def test_the_summary_is_the_same_on_any_number_of_threads(brokersim):
    summaries = {brokersim("compare", "shop.yaml", "--json", "--jobs", n) for n in ("1", "2", "7")}
    assert len(summaries) == 1
    assert brokersim("compare", "shop.yaml", "--json", "--seed", "2") not in summaries


@pytest.mark.parametrize(
    "command", [["run"], ["compare"], ["compare", "--vary", "consumers.pool.count=2,3"]]
)
def test_a_result_folder_reproduces_itself_elsewhere(brokersim, tmp_path, command):
    changes = ["--set", "producers.web.rate=80/s", "--seed", "9", "--replications", "3"]
    brokersim(*command, "shop.yaml", *changes, "-o", "first", "--no-plots")
    shutil.move(tmp_path / "first", tmp_path / "moved")
    (tmp_path / "arrivals.csv").unlink()
    again = brokersim(command[0], "moved/scenario.yaml", "--json")
    assert again == (tmp_path / "moved/summary.json").read_text()


def test_intervals_and_differences_come_from_the_replications(brokersim):
    runs = json.loads(brokersim("compare", "shop.yaml", "--json"))["runs"]
    assert [run["name"] for run in runs] == ["round-robin", "fair", "prefetch"]
    name = "total.latency_ms.mean"
    first, second = (run["metrics"][name] for run in runs[:2])

    def half_width(values):
        student_t_of_five = 2.776445
        return pytest.approx(student_t_of_five * statistics.stdev(values) / 5**0.5)

    assert first["value"] == pytest.approx(statistics.mean(first["values"]))
    assert first["ci95"] == half_width(first["values"])
    paired = [b - a for a, b in zip(first["values"], second["values"], strict=True)]
    assert runs[1]["differences"][name]["value"] == pytest.approx(statistics.mean(paired))
    assert runs[1]["differences"][name]["ci95"] == half_width(paired)
    longest = runs[0]["metrics"]["total.latency_ms.max"]
    assert longest["value"] == max(longest["values"])


def test_the_exit_status_says_what_went_wrong(brokersim):
    def run_with(setting, status):
        return brokersim("run", "shop.yaml", "--set", setting, status=status)

    assert "total.lost > 0" in run_with("expect=[total.lost > 0]", 1)
    assert "total.lost" in run_with("expect=[total.lots > 0]", 2)
    assert "prefetch" in run_with("consumers.pool.prefech=3", 2)
    assert "live_messages" in run_with("limits.live_messages=2", 3)


def test_check_refuses_what_run_would(brokersim):
    assert "total.lost" in brokersim(
        "check", "shop.yaml", "--set", "expect=[total.lots > 0]", status=2
    )


def test_nothing_is_written_without_an_output_folder(brokersim, tmp_path):
    brokersim("run", "shop.yaml")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["arrivals.csv", "shop.yaml"]


def test_results_never_replace_a_file_that_is_not_a_result(brokersim, tmp_path):
    (tmp_path / "scenario.yaml").write_text("mine")
    assert "scenario.yaml" in brokersim("run", "shop.yaml", "-o", ".", status=2)
    assert (tmp_path / "scenario.yaml").read_text() == "mine"


def test_a_failed_run_leaves_earlier_results_whole(brokersim, tmp_path):
    def contents():
        return {path: path.read_bytes() for path in tmp_path.glob("out/**/*") if path.is_file()}

    brokersim("run", "shop.yaml", "-o", "out", "--no-plots")
    before = contents()
    brokersim("run", "shop.yaml", "-o", "out", "--set", "limits.live_messages=2", status=3)
    assert contents() == before


def test_the_time_series_adds_up_to_the_summary(brokersim, tmp_path):
    brokersim("run", "shop.yaml", "-o", "out", "--no-plots", "--set", "sample_interval=1s")
    metrics = json.loads((tmp_path / "out/summary.json").read_text())["runs"][0]["metrics"]
    with (tmp_path / "out/timeseries.csv").open() as file:
        rows = list(csv.DictReader(file))
    for series, metric in (
        ("total.throughput",) * 2,
        ("queues.work.ready", "queues.work.ready.mean"),
    ):
        values = [float(row["value"]) for row in rows if row["metric"] == series]
        assert len(values) == 20
        assert statistics.mean(values) == pytest.approx(metrics[metric]["value"], rel=1e-4)


def test_the_event_log_follows_one_message_to_its_fate(brokersim, tmp_path):
    quiet = ["--set", "timeline=[]", "--set", "producers.web.count=0", "--replications", "1"]
    steady = ["--set", "network.latency=1ms", "--set", "consumers.pool.failure={}"]
    logged = ["-o", "out", "--no-plots", "--events", "--follow", "replay:1"]
    assert "completed" in brokersim("run", "shop.yaml", *quiet, *steady, *logged)
    lines = (tmp_path / "out/events.jsonl").read_text().splitlines()
    steps = [(step["event"], round(step["time_s"] * 1000)) for step in map(json.loads, lines)]
    assert steps == [
        ("due", 900),
        ("published", 900),
        ("enqueued", 901),
        ("delivered", 901),
        ("received", 902),
        ("handling", 902),
        ("completed", 932),
        ("acked", 933),
    ]


def test_a_variant_leaves_no_framework_secret_in_the_results(brokersim, tmp_path):
    settings = '{celery: {broker_url: "amqp://me:hunter2@mq", broker_password: hunter2}}'
    (tmp_path / "tasks.yaml").write_text(
        "duration: 1s\nconsumers: {pool: {framework: celery}}\n"
        f"variants: {{pasted: {{consumers.pool.framework: {settings}}}}}\n"
    )
    brokersim("compare", "tasks.yaml", "-o", "out", "--no-plots")
    stored = "".join(file.read_text() for file in (tmp_path / "out").glob("*.*"))
    assert "broker_url" in stored
    assert "hunter2" not in stored
