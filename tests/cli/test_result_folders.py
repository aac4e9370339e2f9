"""A result folder loses nothing and mixes nothing, whatever happens to the command."""

import json
import os
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from program import PROGRAM, run_program

SCENARIO = """
duration: 2s
replications: 1
queues: {work: {}}
producers:
  web: {routing_key: work, rate: 10/s, work: 50ms}
consumers:
  pool: {queue: work, prefetch: 1}
"""
# It takes Python's place, and draws at once unless the file `hold` exists.
PLOTTER = """#!/bin/sh
mkdir "$4/plots"
echo $$ > drawing
while [ -e hold ]; do sleep 0.01; done
echo drawn > "$4/plots/latency.png"
echo '<p class="note">Simulated by brokersim: ' > "$4/report.html"
rm drawing
"""
RUN = ["run", "shop.yaml", "-o", "out"]
SWEEP = ["sweep", "shop.yaml", "--vary=seed=1,2", "-o", "out"]
LIST = "brokersim-files.json"
OUT = Path("out")


@pytest.fixture(autouse=True)
def _in_a_folder_with_a_scenario(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("shop.yaml").write_text(SCENARIO)
    Path("plotter").write_text(PLOTTER)
    Path("plotter").chmod(0o755)
    monkeypatch.setenv("BROKERSIM_PYTHON", str(tmp_path / "plotter"))


def brokersim(*arguments, status=0, **options):
    done = run_program(*arguments, status=status, **options)
    return done.stderr


def files(folder=OUT):
    found = (path for path in Path(folder).rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in found}


def put(*names):
    for name in names:
        (OUT / name).parent.mkdir(parents=True, exist_ok=True)
        (OUT / name).write_text("mine")
    return dict.fromkeys(names, b"mine")


def fresh_result(*command):
    brokersim(*(word if word != "out" else "fresh" for word in command))
    result = files("fresh")
    shutil.rmtree("fresh")
    return result


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def test_the_list_names_every_file():
    brokersim(*SWEEP, "--events")
    assert {LIST, *json.loads((OUT / LIST).read_text())["files"]} == set(files())
    assert {"points/1.json", "plots/latency.png", "events.jsonl"} < set(files())


@pytest.mark.parametrize("has_list", [True, False])
@pytest.mark.parametrize("earlier", [RUN, SWEEP])
@pytest.mark.parametrize("later", [RUN, SWEEP])
def test_a_users_files_stay_and_earlier_results_go(earlier, later, has_list):
    brokersim(*earlier, "--no-plots")
    if not has_list:
        (OUT / LIST).unlink()
    mine = put(
        "report.html", "events.jsonl", "counterexample.yaml", "points/notes.txt", "plots/a.png"
    )
    brokersim(*later, "--no-plots", "--set=name=new")
    assert files() == mine | fresh_result(*later, "--no-plots", "--set=name=new")


def test_what_an_earlier_build_left_is_replaced():
    brokersim(*RUN, "--events")
    (OUT / LIST).unlink()
    (OUT / "plots/latency.svg").write_text("<dc:title>brokersim</dc:title>")
    put(".plots-a1b2c3d4/new/latency.png", ".report-a1b2c3d4/report.html", ".brokersim-draft/x")
    brokersim(*RUN, "--no-plots", "--seed=2")
    assert files() == fresh_result(*RUN, "--no-plots", "--seed=2")


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("report.html", RUN),
        ("report.html", ["plot", "out"]),
        ("plots/latency.png", RUN),
        ("events.jsonl", [*RUN, "--events"]),
        ("points/0.json", SWEEP),
    ],
)
def test_a_users_file_in_the_way_is_refused(name, command):
    brokersim(*RUN, "--no-plots")
    put(name)
    before = files()
    assert f"{name}, which is not a result" in brokersim(*command, status=2)
    assert files() == before


def test_a_new_folder_may_hold_a_users_plots():
    mine = put("plots/mine.png")
    brokersim(*RUN)
    assert files() == mine | fresh_result(*RUN)


def test_a_list_cannot_lead_out_of_the_folder():
    brokersim(*RUN, "--no-plots")
    (OUT / LIST).write_text(json.dumps({"files": ["../shop.yaml", "plots/../../plotter"]}))
    brokersim(*RUN)
    assert files() == fresh_result(*RUN)


def test_the_folder_is_held_while_plotting_and_an_orphan_adds_nothing():
    Path("hold").touch()
    with subprocess.Popen([PROGRAM, *RUN], stdout=subprocess.DEVNULL) as first:
        wait_until(Path("drawing").exists)
        for command in (RUN, ["plot", "out"], ["merge", "out"]):
            assert "another brokersim" in brokersim(*command, status=2)
        first.kill()
    brokersim(*RUN, "--seed=2", "--no-plots")
    Path("hold").unlink()
    wait_until(lambda: not Path("drawing").exists())
    assert files() == fresh_result(*RUN, "--seed=2", "--no-plots")
    assert not list(OUT.glob(".*"))


@pytest.mark.parametrize("has_begun_moving", [False, True])
def test_the_next_command_finishes_what_a_kill_left_half_published(has_begun_moving):
    brokersim(*RUN, "--events")
    brokersim("run", "shop.yaml", "--seed=2", "-o", "new")
    if has_begun_moving:
        shutil.rmtree(OUT)
        OUT.mkdir()
        for name in (LIST, "latency.csv"):
            Path("new", name).rename(OUT / name)
    else:
        (OUT / "summary.json").unlink()
    Path("new").rename(OUT / ".brokersim-ready")
    brokersim("plot", "out")
    assert files() == fresh_result(*RUN, "--seed=2")


def test_an_unfinished_sweep_outlives_other_commands():
    slow = [PROGRAM, "sweep", "shop.yaml", "--vary=duration=1s,1000d", "-j1", "-o", "out"]
    with subprocess.Popen(slow) as sweep:
        wait_until(lambda: list(OUT.glob(".brokersim-sweep/points/*.json")))
        sweep.kill()
    for command in (RUN, SWEEP):
        assert "an unfinished sweep" in brokersim(*command)
    with subprocess.Popen([*slow, "--resume"], stderr=subprocess.PIPE, text=True) as sweep:
        said = sweep.stderr.readline()
        sweep.kill()
    assert "1 of 2 points are already done" in said


@pytest.mark.parametrize("command", [RUN, [*SWEEP, "--json"]])
def test_a_closed_pipe_costs_no_result(command):
    reader, writer = os.pipe()
    os.close(reader)
    brokersim(*command, stdout=writer, stderr=writer)
    os.close(writer)
    assert files() == fresh_result(*command)


def test_a_full_standard_output_is_a_failure_but_costs_no_result():
    with Path("/dev/full").open("w") as full:
        assert "No space left" in brokersim(*RUN, "--json", stdout=full, status=3)
    assert files() == fresh_result(*RUN)


def test_a_file_size_limit_gets_a_message():
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_FSIZE, (2048, 2048))

    brokersim(*RUN)
    before = files()
    assert "File too large" in brokersim(*RUN, "--seed=2", status=3, preexec_fn=limit)
    assert files() == before


RATES = "time_s,rate\n0,20\n10,20\n"


@pytest.mark.parametrize("command", ["compare", "sweep"])
def test_a_rate_file_that_only_one_run_names_is_copied(command):
    Path("peak.csv").write_text(RATES)
    vary = "--vary=producers.*.rate=1/s,{file: peak.csv}"
    brokersim(command, "shop.yaml", vary, "-o", "out", "--no-plots")
    Path("peak.csv").unlink()
    brokersim(command, "out/scenario.yaml", "-o", "again", "--no-plots")
    assert files("again")["summary.json"] == files()["summary.json"]


def test_a_rate_file_may_be_a_pipe():
    Path("peak.csv").write_text(RATES)
    for name, folder in (("peak.csv", "out"), ("/dev/stdin", "again")):
        rate = f"--set=producers.*.rate={{file: {name}}}"
        brokersim("run", "shop.yaml", rate, "-o", folder, "--no-plots", input=RATES)
    assert files("again")["summary.json"] == files()["summary.json"]
