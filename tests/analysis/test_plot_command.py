"""`brokersim plot`, as a user runs it. CTest names the program in the environment."""

import os
import resource
import subprocess
import sys
from pathlib import Path

import pytest
from made_up_results import Folder

import brokersim

PLOTS = [
    "busy_share",
    "comparison",
    "latency",
    "latency_breakdown",
    "latency_over_time",
    "queue_depth",
    "throughput",
]


def plot(folder, cwd=None, preexec_fn=None, **environment):
    return subprocess.run(
        [os.environ["BROKERSIM"], "plot", "--", folder],
        capture_output=True,
        text=True,
        cwd=cwd,
        preexec_fn=preexec_fn,
        env={**os.environ, "BROKERSIM_PYTHON": sys.executable, **environment},
    )


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def python_without_matplotlib(folder):
    folder.mkdir()
    python = folder / "python3"
    python.write_text(f'#!/bin/sh\nexec "{sys.executable}" -E -S "$@"\n')
    python.chmod(0o755)
    return python


def test_plots_are_the_same_bytes_wherever_they_are_drawn(tmp_path):
    first = Folder().write(tmp_path / "first")
    done = plot(first)
    assert (done.returncode, done.stdout, done.stderr) == (
        0,
        f"The plots are in {first}/plots\n",
        "",
    )
    assert set(contents(first / "plots")) == {
        f"{name}.{kind}" for name in PLOTS for kind in ("png", "svg")
    }

    # Again with an awkward name, a useless first Python, a user's style and earlier plots.
    name = "-a b; $(touch x) 结果"
    second = Folder().write(tmp_path / name)
    (tmp_path / "matplotlibrc").write_text("lines.linewidth: 9\nsavefig.bbox: tight\n")
    (second / "plots").mkdir()
    (second / "plots/instances.png").write_text("stale")
    (second / "plots/notes.txt").write_text("mine")
    path = f"{python_without_matplotlib(tmp_path / 'bin').parent}:{Path(sys.executable).parent}"
    done = plot(name, cwd=tmp_path, PATH=path, BROKERSIM_PYTHON="")
    assert done.returncode == 0, done.stderr
    assert contents(second / "plots") == {**contents(first / "plots"), "notes.txt": b"mine"}


def test_without_matplotlib_it_says_what_to_install(tmp_path):
    python = python_without_matplotlib(tmp_path / "bin")
    done = plot(Folder().write(tmp_path / "results"), BROKERSIM_PYTHON=str(python))
    assert done.returncode == 3
    assert "apt-get install python3-matplotlib" in done.stderr
    assert "No module named 'matplotlib'" in done.stderr


def test_a_failed_write_leaves_the_earlier_plots_whole(tmp_path):
    folder = Folder().write(tmp_path)
    (folder / "plots").mkdir()
    (folder / "plots/latency.png").write_text("earlier")
    before = sorted(folder.iterdir())
    done = plot(folder, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192)))
    assert done.returncode == 3
    assert "File too large" in done.stderr
    assert contents(folder / "plots") == {"latency.png": b"earlier"}
    assert sorted(folder.iterdir()) == before


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("summary.json", None, "summary.json: No such file or directory; name a folder that -o"),
        ("summary.json", '{"format": 1', "summary.json: not JSON"),
        ("summary.json", '{"format": 2}', "summary.json: format 2 is not 1"),
        ("summary.json", "[]", "summary.json: not a summary"),
        ("latency.csv", "run;metric\n", "latency.csv:1: no column named run"),
        ("timeline.csv", "run,at_s,until_s,label\nfair,soon,,x\n", "timeline.csv:2: could not"),
        ("timeline.csv", "run,at_s,until_s,label\nfair,1", "timeline.csv:2: too few cells"),
    ],
)
def test_unsound_results_are_bad_input(tmp_path, name, text, message):
    folder = Folder().write(tmp_path)
    (folder / name).unlink()
    if text is not None:
        (folder / name).write_text(text)
    with pytest.raises(brokersim.BadInputError) as raised:
        brokersim.load(folder).plot()
    assert str(raised.value).startswith(f"{folder}/{message}")


def test_the_command_reports_unsound_results_and_writes_nothing(tmp_path):
    folder = Folder().write(tmp_path)
    (folder / "latency.csv").write_text("run;metric\n")
    done = plot(folder)
    assert done.returncode == 2
    assert done.stderr.startswith(f"{folder}/latency.csv:1: no column named run")
    assert not (folder / "plots").exists()
