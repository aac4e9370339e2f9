"""The end of `capture`, and `fit`, on ten minutes of a real RabbitMQ 4.2.5.

Four pika consumers had a prefetch of 1 and acked after their work. By their own clocks they were
63% busy, and the p95 wait was 665 ms.
"""

import json
import shutil
from pathlib import Path

import pytest
from program import run_program

RECORDED = Path(__file__).parent / "recorded"
GIVEN = ["--given", "work.ack=after"]


def brokersim(*arguments, status=0):
    done = run_program(*arguments, status=status)
    return json.loads(done.stdout) if "--json" in arguments else done.stdout + done.stderr


@pytest.fixture(scope="module")
def captured(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fit") / "shop"
    text = brokersim("capture", "--from-folder", RECORDED, "-o", folder, "--no-plots", *GIVEN)
    return folder, text


@pytest.fixture
def folder(captured, tmp_path):
    return shutil.copytree(captured[0], tmp_path / "shop")


def test_a_capture_ends_with_its_fit(captured):
    folder, text = captured
    assert "The scenario fits" in text
    assert json.loads((folder / "fit.json").read_text())["verdict"] == "fits"
    assert "# inferred: means of" in (folder / "scenario.yaml").read_text()


def test_the_ranges_hold_what_the_consumers_measured(folder):
    [run] = brokersim("run", folder / "scenario.yaml", "--json")["runs"]
    busy, wait = (run["metrics"][key] for key in ("consumers.work.busy_share", "total.wait_ms.p95"))
    assert busy["value"] == pytest.approx(0.63, rel=0.15)
    assert 0.4 < busy["range"][0] < 0.63 < busy["range"][1] < 0.85
    assert wait["range"][0] < 665 < wait["range"][1]
    assert "range-overridden" not in [warning["code"] for warning in run["warnings"]]


def test_an_edit_can_stop_it_fitting_and_stays_as_it_is(folder):
    scenario = folder / "scenario.yaml"
    edited = scenario.read_text().replace("    queue: work\n", "    queue: work\n    speed: 2\n")
    scenario.write_text(edited)
    assert "The scenario does not fit" in brokersim("fit", folder, status=1)
    assert scenario.read_text() == edited
    assert (folder / "fit.png").stat().st_size > 10_000
    assert "unacked: does not fit" in (folder / "fit.svg").read_text()

    fit = brokersim("fit", folder, "--set", "consumers.work.speed=1", "--json", "--no-plots")
    assert fit["verdict"] == "fits"
    assert not (folder / "fit.png").exists()


def test_threads_change_nothing(folder):
    options = ["fit", folder, "--json", "--no-plots"]
    assert brokersim(*options, "-j1") == brokersim(*options, "-j3")


def test_a_scenario_without_the_queue_is_not_said_to_fit(folder):
    (folder / "scenario.yaml").write_text("duration: 1min\nqueues: {other: {}}\n")
    fit = brokersim("fit", folder, "--json")
    assert (fit["verdict"], fit["missing_queues"]) == ("cannot-tell", ["work"])


@pytest.mark.parametrize(
    ("given", "message"),
    [("work.akc=after", "did you mean work.ack"), ("work.ack=never", "give after or before")],
)
def test_a_wrong_setting_is_refused(folder, given, message):
    before = (folder / "scenario.yaml").read_text()
    assert message in brokersim("capture", "--from-folder", folder, "--given", given, status=2)
    assert (folder / "scenario.yaml").read_text() == before


def test_fit_needs_a_capture(tmp_path):
    assert "there is no such folder" in brokersim("fit", tmp_path / "nothing", status=2)
    assert "observations.json" in brokersim("fit", tmp_path, status=2)
