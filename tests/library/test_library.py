"""The library's index is whole, and its scenarios stand alone."""

import json
import re
from pathlib import Path

import pytest
from program import run_program

ROOT = Path(__file__).resolve().parents[2]
LIBRARY = ROOT / "scenarios"
SCENARIOS = sorted(LIBRARY.rglob("*.yaml"))


def brokersim(*arguments: str, folder: Path) -> str:
    return run_program(*arguments, cwd=folder).stdout


def test_the_index_lists_each_scenario_and_no_other() -> None:
    listed = re.findall(r"\]\(([^)]+\.yaml)\)", (LIBRARY / "README.md").read_text())
    assert {LIBRARY / name for name in listed} == set(SCENARIOS)


def test_each_scenario_can_fail() -> None:
    assert [path for path in SCENARIOS if "\nexpect:" not in path.read_text()] == []


def test_a_starter_runs_from_another_folder(tmp_path: Path) -> None:
    starter = brokersim("import", "shop.json", folder=LIBRARY / "definitions")
    (tmp_path / "starter.yaml").write_text(starter)
    summary = json.loads(brokersim("run", "starter.yaml", "--json", folder=tmp_path))
    metrics = summary["runs"][0]["metrics"]
    # 10/s reach both queues, and another 10/s the stream.
    assert metrics["total.throughput"]["value"] == pytest.approx(30, rel=0.05)
