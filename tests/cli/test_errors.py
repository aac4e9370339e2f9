"""What a newcomer types by mistake, and what goes wrong around the program."""

import json
import os
import pty
import resource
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
  web: {routing_key: work, rate: 10/s, arrivals: constant, work: 50ms}
consumers:
  pool: {queue: work, prefetch: 1}
"""
RUN = ["run", "shop.yaml"]
INTO_OUT = ["-o", "out", "--no-plots"]


@pytest.fixture(autouse=True)
def _in_a_folder_with_a_scenario(tmp_path, monkeypatch):
    (tmp_path / "shop.yaml").write_text(SCENARIO)
    monkeypatch.chdir(tmp_path)


def brokersim(*arguments, status=0, **options):
    done = run_program(*arguments, status=status, **options)
    return (done.stdout or "") + done.stderr


def settings(*changes):
    return [f"--set={change}" for change in changes]


def warnings(*changes):
    [run] = json.loads(brokersim(*RUN, *settings(*changes), "--json"))["runs"]
    return [f"{warning['code']}: {warning['message']}" for warning in run["warnings"]]


def results(folder):
    files = (path for path in folder.glob("out/**/*") if path.is_file())
    return {path: path.read_bytes() for path in files if ".brokersim-sweep" not in path.parts}


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        ([], "brokersim examples"),
        (["rnu", "shop.yaml"], "did you mean run?"),
        (["shop.yaml"], "put one before the file"),
        (["tune", "shop.yaml", "--minimise=seed=1..2"], "did you mean --minimize?"),
        ([*RUN, "--set", "name=a", "b"], "put quotes round"),
        ([*RUN, "-o", ""], "name a folder"),
        (["import", "shop.yaml"], "export_definitions"),
        (["examples", "."], "new or empty folder"),
        ([*RUN, "--set=expect=[total.latency.p99 < 1s]"], "like total.latency_ms.p99"),
        (["compare", "shop.yaml", "--vary=seed=1..501"], "`brokersim sweep` runs larger grids"),
    ],
)
def test_a_slip_is_refused_with_its_remedy(arguments, remedy):
    assert remedy in brokersim(*arguments, status=2)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("producers.web.rate=1e6/s", "shop.yaml:6:3: web would send 8.6e+11 times"),
        ("producers.web={routing_key: work, messages: 2e11}", "web would send 2e+11 times"),
        ("consumers.pool.poll=1us", "shop.yaml:8:3: pool would poll 8.6e+11 times"),
        ("timeline=[{every: 1ns, purge: queues.work}]", "would happen 8.6e+14 times"),
    ],
)
def test_a_run_that_would_take_days_is_refused(change, message):
    assert message in brokersim("check", "shop.yaml", *settings("duration=10d", change), status=2)


def test_it_stops_before_it_runs_out_of_memory():
    many = settings("consumers.pool.count=900000")
    said = brokersim(*RUN, *many, status=3, env={**os.environ, "BROKERSIM_MEMORY": "50MB"})
    assert "more than the 50 MB of memory" in said


def test_a_run_says_why_its_messages_went_nowhere():
    assert "did you mean work?" in warnings("producers.web.routing_key=wrok")[1]
    expiring = "queues.work.arguments={x-message-ttl: 0, x-dead-letter-exchange: dlx}"
    codes = [warning.split(":")[0] for warning in warnings(expiring, "consumers=null")]
    assert codes == ["discarding", "dead-letter-missing"]
    assert warnings("producers=null")[0].startswith("no-traffic")


def test_a_batch_that_is_cut_short_does_not_pass_for_quick():
    # One worker ends 6 handlings of 300 ms in 2 s, and two end all 10 in 1.5 s.
    batch = ["producers.web={routing_key: work, messages: 10, work: 300ms}"]
    assert warnings(*batch)[0].startswith("unfinished: The run ended with 4 messages")
    shown = brokersim("compare", "shop.yaml", *settings(*batch), "--vary=consumers.pool.count=1,2")
    assert "completed is 4 higher" in shown
    assert "last completion is" not in shown


def test_the_figure_of_a_window_is_shown():
    shown = brokersim(*RUN, *settings("expect=[{that: total.completed > 5, to: 1s}]"))
    assert "Holds: total.completed > 5 up to 1 s; it is 10" in shown


@pytest.mark.parametrize(("command", "status"), [("run", 0), ("check", 0), ("theory", 2)])
def test_a_name_cannot_command_the_terminal(command, status):
    loud = r'producers={"a\e[2J": {routing_key: none, messages: 1, work: 1ms, hold: 1ms}}'
    said = brokersim(command, "shop.yaml", *settings(loud), status=status)
    assert "a [2J" in said
    assert "\x1b" not in said


@pytest.mark.parametrize(("no_color", "is_coloured"), [("", True), ("1", False)])
def test_no_color_is_honoured_on_a_terminal(no_color, is_coloured):
    reader, terminal = pty.openpty()
    brokersim(*RUN, stdout=terminal, env={**os.environ, "NO_COLOR": no_color})
    assert (b"\x1b[" in os.read(reader, 4096)) == is_coloured
    os.close(reader)
    os.close(terminal)


def test_output_that_cannot_be_written_is_a_failure():
    with Path("/dev/full").open("w") as full:
        assert "No space left" in brokersim("check", "shop.yaml", stdout=full, status=3)


@pytest.mark.parametrize("command", [RUN, ["sweep", "shop.yaml", "--vary=seed=1..3"]])
def test_a_full_disk_leaves_earlier_results_whole(tmp_path, command):
    def fill_the_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (2048, 2048))

    brokersim(*command, *INTO_OUT)
    before = results(tmp_path)
    said = brokersim(*command, *INTO_OUT, "--set=name=new", status=3, preexec_fn=fill_the_disk)
    assert "File too large" in said
    assert results(tmp_path) == before


def test_ctrl_c_in_a_sweep_leaves_earlier_results_whole(tmp_path):
    brokersim("sweep", "shop.yaml", "--vary=seed=1,2", *INTO_OUT)
    before = results(tmp_path)
    command = [PROGRAM, "sweep", "shop.yaml", "--vary=duration=1s,1000d", "-j1", *INTO_OUT]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as sweep:
        while not list(tmp_path.glob("out/.brokersim-sweep/points/*.json")):
            assert sweep.poll() is None
            time.sleep(0.01)
        sweep.send_signal(signal.SIGINT)
    assert results(tmp_path) == before
    assert "unfinished" in brokersim("merge", "out", status=2)


def test_a_users_files_among_the_results_are_kept(tmp_path):
    brokersim(*RUN, *INTO_OUT)
    plots = tmp_path / "out/plots"
    plots.mkdir()
    for name, text in (("latency", "<dc:title>brokersim</dc:title>"), ("mine", "<svg/>")):
        (plots / f"{name}.svg").write_text(text)
        (plots / f"{name}.png").write_text("")
    brokersim(*RUN, *INTO_OUT)
    assert sorted(path.name for path in plots.iterdir()) == ["mine.png", "mine.svg"]

    (tmp_path / "out/inputs").mkdir()
    (tmp_path / "out/inputs/mine.csv").write_text("")
    assert "inputs/mine.csv, which is not a result" in brokersim(*RUN, *INTO_OUT, status=2)
