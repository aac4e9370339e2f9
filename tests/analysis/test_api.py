"""The Python package's functions and results, on the real program."""

import json
import math
import os
import signal
import subprocess
import sys
import tempfile
from datetime import timedelta
from pathlib import Path

import matplotlib
import numpy as np
import pytest
import yaml

import brokersim

PACKAGE_PATH = {"PYTHONPATH": str(Path(brokersim.__file__).parents[1])}
ODD = ["007", "1e3", "true", "null", "NA", "#.error", "a: b, [c]", "=1+1", "'x\"", "订\t单", "<<"]


def scenario(**changes):
    """Each message takes 250 ms, and ten come each second. So it needs three workers."""
    return {
        "duration": "2s",
        "replications": 2,
        "queues": {"q": {}},
        "producers": {
            "web": {"routing_key": "q", "rate": "10/s", "arrivals": "constant", "work": "250ms"}
        },
        "consumers": {"c": {"queue": "q", "count": 3}},
        "expect": ["total.latency_ms.max < 260ms"],
    } | changes


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """Every test works in an empty folder, and must leave no temporary file."""
    scratch = tmp_path / "tmp"
    scratch.mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    yield scratch
    assert list(scratch.iterdir()) == []


def test_a_comparison_has_the_figures_of_the_command():
    Path("-shop.yaml").write_text(yaml.safe_dump(scenario()))
    result = brokersim.compare("-shop.yaml", vary={"consumers.c.count": np.array([1, 3])}, seed=7)
    command = ["compare", "./-shop.yaml", "--vary=consumers.c.count=1,3", "--seed=7", "--json"]
    printed = subprocess.run([os.environ["BROKERSIM"], *command], capture_output=True).stdout
    assert result.summary == json.loads(printed)

    assert list(result.metrics.columns) == ["run", "metric", "value", "ci95"]
    means = result.metrics.query("metric == 'total.latency_ms.mean'").set_index("run").value
    assert means["count=3"] == result.value("total.latency_ms.mean", "count=3") == 250
    difference = result.differences.set_index("metric").value["total.latency_ms.mean"]
    assert difference == pytest.approx(250 - means["count=1"])
    assert not result.passed
    assert list(result.expectations.holds) == list(result.runs.passed) == [False, True]
    assert list(result.runs["consumers.c.count"]) == [1, 3]
    assert "unfinished" in set(result.warnings.query("run == 'count=1'").code)
    assert list(result.instances.instance) == [0, 0, 1, 2]
    assert set(result.replications.replication) == {0, 1}
    assert result.timeseries.time_s.max() == 2
    assert result.timeline.empty
    assert result.timeline.at_s.dtype == float
    assert result.folder is None


def test_a_sweep_keeps_a_point_that_hit_a_limit():
    result = brokersim.sweep(
        scenario(limits={"live_messages": 8}), {"consumers.c.count": range(1, 4, 2)}
    )
    assert list(result.runs.run) == ["count=1", "count=3"]
    assert [bool(error) for error in result.runs.error] == [True, False]
    assert math.isnan(result.value("total.throughput", "count=1"))
    assert not result.passed


@pytest.mark.parametrize(
    ("goal", "best"),
    [
        ({"consumers.c.count": range(1, 9)}, {"consumers.c.count": 3}),
        ({"consumers.c.count": "1..8:x2"}, {"consumers.c.count": 4}),
        ("consumers.c.count=1..2", None),
    ],
)
def test_tune_gives_the_value_or_none(goal, best):
    result = brokersim.tune(scenario(), minimize=goal)
    assert (result.best, result.passed) == (best, best is not None)


def test_a_folder_can_be_loaded_and_a_result_outlives_it():
    first = brokersim.run(scenario(), output="out dir", plots=False)
    loaded = brokersim.load("out dir")
    brokersim.run(scenario(duration="3s"), output=Path("out dir"), plots=False)
    assert first.folder == loaded.folder == Path("out dir")
    assert first.metrics.equals(loaded.metrics)
    assert first.timeseries.time_s.max() == loaded.timeseries.time_s.max() == 2
    # The earlier summary in the folder must not pass for that of a run that failed.
    with pytest.raises(brokersim.BrokersimError, match="live_messages") as raised:
        brokersim.run(scenario(limits={"live_messages": 1}), output="out dir", plots=False)
    assert not isinstance(raised.value, brokersim.BadInputError)


def test_names_that_yaml_would_misread_stay_text():
    result = brokersim.compare(
        {
            "duration": "1s",
            "queues": {name: {} for name in ODD},
            "producers": {name: {"routing_key": name, "messages": 1} for name in ODD},
            "consumers": {"c": {"queue": tuple(ODD)}},
            "variants": {name: {} for name in ODD},
        },
        replications=1,
    )
    assert [result.value(f"queues.{name}.acked", name) for name in ODD] == [1] * len(ODD)
    assert list(result.instances.run) == ODD
    varied = brokersim.sweep(scenario(), {"producers.web.routing_key": ODD})
    assert list(varied.runs["producers.web.routing_key"]) == ODD


def test_values_keep_their_types_and_files_are_found_from_the_working_directory():
    Path("times.csv").write_text("work_ms\n40\n")
    values = {
        "duration": timedelta(seconds=1.5),
        "warmup": np.timedelta64(500_000_000, "ns"),
        "load": np.float32(0.1),
        "measure_wait": np.True_,
        "queues": {"q": {"arguments": {"x-message-ttl": "30s", "x-max-length": np.int64(9)}}},
        "sweep": {"consumers.c.count": "1..2"},
    }
    changes = {
        "producers.web.work": {"samples": Path("times.csv")},
        "producers.web.headers": {"text": "1", "number": 1, "flag": "true"},
        "producers.web.rate": "100/s",
    }
    result = brokersim.sweep(scenario(**values), set=changes, output="out", plots=False)
    assert result.value("total.latency_ms.mean", "count=2") == 40
    stored = yaml.safe_load(Path("out/scenario.yaml").read_text())
    assert (stored["duration"], stored["warmup"], stored["load"]) == ("1500ms", "500ms", 0.1)
    assert stored["producers"]["web"]["headers"] == changes["producers.web.headers"]


def cyclic():
    value = scenario()
    value["queues"]["q"] = value
    return value


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: brokersim.run("nowhere.yaml"), "cannot read nowhere.yaml"),
        (lambda: brokersim.run({}), "scenario: "),
        (lambda: brokersim.run(None), "a scenario is a path or a dict"),
        (lambda: brokersim.run([scenario()]), "a scenario is a path or a dict"),
        (
            lambda: brokersim.run(scenario(consumers={"c": {"queue": "q", "prefech": 1}})),
            "scenario['consumers']['c']['prefech']: unknown key",
        ),
        (lambda: brokersim.run(scenario(load=math.nan)), "scenario['load']: a scenario cannot"),
        (lambda: brokersim.run(cyclic()), "a value cannot contain itself"),
        (lambda: brokersim.run(scenario(), set={"consumers.d.count": 1}), "consumers.d.count"),
        (lambda: brokersim.run(scenario(), seed=True), "not a whole number"),
        (lambda: brokersim.run(scenario(), jobs=0), "--jobs"),
        (lambda: brokersim.compare(scenario(), {"load": []}), "expected a list of values"),
        (lambda: brokersim.compare(scenario(), [1, 2]), "vary: expected a dict"),
        (lambda: brokersim.tune(scenario()), "tune needs one path"),
        (lambda: brokersim.load("nowhere"), "name a folder that -o wrote"),
        (lambda: brokersim.run(scenario()).value("total.thruput"), "are total.throughput"),
        (lambda: brokersim.run(scenario()).plot("latenzy"), "use one of comparison, latency"),
        (lambda: brokersim.run(scenario()).plot("nodes"), "nothing to show"),
    ],
)
def test_bad_input_raises_our_own_message(call, message):
    with pytest.raises(brokersim.BadInputError) as raised:
        call()
    assert message in str(raised.value)


def test_a_plot_leaves_the_users_style_alone_and_does_not_take_it():
    result = brokersim.run(scenario(name="<b>$5</b>"))
    with matplotlib.rc_context({"font.size": 30, "axes.grid": False}):
        before = dict(dict.items(matplotlib.rcParams))
        figure = result.plot("latency")
        assert dict(dict.items(matplotlib.rcParams)) == before
        assert figure._repr_png_().startswith(b"\x89PNG")
    assert isinstance(figure, matplotlib.figure.Figure)
    figure.savefig("mine.pdf", bbox_inches="tight")
    assert {label.get_size() for label in figure.axes[0].get_yticklabels()} == {9.5}
    assert max(figure.axes[0].lines[0].get_ydata()) == pytest.approx(0.25, rel=0.01)
    assert "250 ms" in result.answer
    assert result.answer in repr(result)
    assert "&lt;b&gt;$5" in result._repr_html_()
    assert "99th percentile of latency" in result._repr_html_()


def test_a_figure_needs_neither_pandas_nor_matplotlib():
    code = f"""
import sys, brokersim
assert brokersim.run({scenario()}).value("total.latency_ms.max") == 250
assert not {{"pandas", "matplotlib", "numpy", "jinja2"}} & set(sys.modules)"""
    subprocess.run([sys.executable, "-B", "-c", code], env=os.environ | PACKAGE_PATH, check=True)


def test_an_interrupt_ends_the_program_and_removes_its_folder(scratch):
    # The program waits on a pipe for its scenario, and so is surely running at the interrupt.
    os.mkfifo("slow.yaml")
    caller = subprocess.Popen(
        [sys.executable, "-B", "-c", "import brokersim; brokersim.run('slow.yaml')"],
        env=os.environ | PACKAGE_PATH | {"TMPDIR": str(scratch)},
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with Path("slow.yaml").open("wb", buffering=0) as pipe:
        assert list(scratch.iterdir())
        caller.send_signal(signal.SIGINT)
        assert caller.communicate()[1].endswith(b"KeyboardInterrupt\n")
        with pytest.raises(BrokenPipeError):
            pipe.write(b"nobody reads this")
