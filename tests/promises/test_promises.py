"""What a release stored still opens, whole."""

import json
import shutil
from pathlib import Path

import pytest
from program import ENVIRONMENT, run_program

from brokersim import load

ROOT = Path(__file__).parents[2]
RELEASE = Path(__file__).with_name("c536d9f")
SCENARIOS = sorted(path.relative_to(RELEASE) for path in RELEASE.glob("scenarios/*/*.yaml"))
FOLDERS = {"comparison": "compare", "sweep": "sweep"}
# That release counted a classic queue's backlog as memory, and RabbitMQ does not.
CORRECTED = {"memory-alarm": ["nodes.rabbit.alarm_s > 189", "total.completed == 0"]}


def brokersim(*arguments, status=0):
    return run_program(*arguments, status=status, env=ENVIRONMENT).stdout


def stored_summary(folder):
    return json.loads((RELEASE / folder / "summary.json").read_text())


def test_its_scenarios_meet_their_expectations():
    assert len(SCENARIOS) == 34
    for name in SCENARIOS:
        text = (RELEASE / name).read_text()
        # One that is unchanged is run in full by the library's own tests.
        if (ROOT / name).exists() and (ROOT / name).read_text() == text:
            brokersim("check", RELEASE / name)
            continue
        command = "compare" if "\nvariants:" in text else "run"
        wrong = CORRECTED.get(name.stem, [])
        runs = json.loads(brokersim(command, RELEASE / name, "--json", status=bool(wrong)))["runs"]
        checks = [check for run in runs for check in run["expectations"]]
        assert [check["that"] for check in checks if not check["holds"]] == wrong


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_stored_scenario_gives_every_stored_key_and_like_figures(folder):
    stored = stored_summary(folder)
    again = json.loads(brokersim(FOLDERS[folder], RELEASE / folder / "scenario.yaml", "--json"))
    assert set(stored) <= set(again)
    for old, new in zip(stored["runs"], again["runs"], strict=True):
        assert old["name"] == new["name"]
        assert set(old) <= set(new)
        assert set(old["metrics"]) <= set(new["metrics"])
        for metric in ("total.throughput", "total.latency_ms.mean"):
            before = old["metrics"][metric]
            assert abs(new["metrics"][metric]["value"] - before["value"]) <= before["ci95"]


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_folder_gets_its_plots_and_keeps_its_files(folder, tmp_path):
    copy = shutil.copytree(RELEASE / folder, tmp_path / folder)
    brokersim("plot", copy)
    assert list(copy.glob("plots/*.png"))
    report = (copy / "report.html").read_text()
    assert all(run["name"].split("=")[-1] in report for run in stored_summary(folder)["runs"])
    for file in (RELEASE / folder).rglob("*.*"):
        assert (copy / file.relative_to(RELEASE / folder)).read_bytes() == file.read_bytes()


@pytest.mark.parametrize("folder", FOLDERS)
def test_diff_reads_every_run_of_a_folder(folder):
    found = json.loads(brokersim("diff", RELEASE / folder, RELEASE / folder, "--json"))
    for run, stored in zip(found["runs"], stored_summary(folder)["runs"], strict=True):
        p99 = "total.latency_ms.p99"
        assert run["metrics"][p99]["old"]["value"] == stored["metrics"][p99]["value"]


def test_its_profile_still_takes_time():
    def latency(*settings):
        scenario = RELEASE / "comparison/scenario.yaml"
        summary = json.loads(brokersim("run", scenario, "--json", *settings))
        return summary["runs"][0]["metrics"]["total.latency_ms.mean"]["value"]

    with_profile = latency("--set", f"broker.profile={json.dumps(str(RELEASE / 'profile.yaml'))}")
    # Its publish and its delivery alone cost 0.07 ms.
    assert with_profile > latency() + 0.07


@pytest.mark.parametrize("folder", FOLDERS)
def test_python_loads_every_stored_figure(folder):
    figures = load(RELEASE / folder).metrics.dropna(subset="value")
    assert {(row.run, row.metric): row.value for row in figures.itertuples()} == {
        (run["name"], metric): figure["value"]
        for run in stored_summary(folder)["runs"]
        for metric, figure in run["metrics"].items()
        if figure["value"] is not None
    }
