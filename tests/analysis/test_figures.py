"""What the plots show, read back from matplotlib's objects and from the SVG text."""

import math
from itertools import combinations
from unittest.mock import patch
from xml.etree import ElementTree

import numpy as np
import pytest
from made_up_results import Folder
from matplotlib.colors import to_hex
from matplotlib.text import Text

from brokersim.drawing import style
from brokersim.drawing.units import format_duration
from brokersim.figures.gallery import FIGURES, load
from brokersim.results.summary import read_summary

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")


@pytest.fixture
def draw(tmp_path):
    return lambda folder, name: FIGURES[name](loaded(folder, tmp_path))


def loaded(folder, path):
    return load(folder.write(path), read_summary(path))


def texts(page):
    return [text.get_text() for text in page.figure.findobj(Text) if text.get_text()]


def tick_labels(axis):
    return axis.get_major_formatter().format_ticks(axis.get_majorticklocs())


def misplaced_texts(page):
    """Those that leave the page, and the pairs that overlap."""
    drawn = []
    with patch.object(Text, "draw", lambda text, _: drawn.append(text)):
        page.figure.draw_without_rendering()
    shown = [text for text in drawn if text.get_visible() and text.get_text()]
    boxes = [(text.get_text(), text.get_window_extent().padded(-1)) for text in shown]
    assert boxes
    inside = page.figure.bbox.contains
    return [text for text, box in boxes if not all(inside(*xy) for xy in box.corners())] + [
        (one, other) for (one, a), (other, b) in combinations(boxes, 2) if a.overlaps(b)
    ]


def crowded():
    long = "a-very-long-name-" * 12
    folder = Folder(
        runs=[f"{long}{i}{long}" for i in range(12)],
        queues=[f"{long}{i}" for i in range(6)],
        producers=[f"{long}{i}" for i in range(8)],
        consumers=[(long, 60)],
        samples=10,
        duration_s=30 * 86400,
    )
    folder.summary["scenario"] = long
    folder.timeline = [
        [f"{long}0{long}", 997 * i, 997 * i + 60, f"{long}{i % 11}"] for i in range(2000)
    ]
    return folder


@pytest.mark.parametrize(
    "make",
    [
        crowded,
        lambda: Folder(completes=False),
        lambda: Folder(runs=["x"], replications=1, samples=1, queues=[], consumers=[]),
    ],
    ids=["crowded", "nothing completed", "least"],
)
def test_texts_stay_on_the_page_and_apart(tmp_path, make):
    results = loaded(make(), tmp_path)
    pages = {name: page for name, figure in FIGURES.items() if (page := figure(results))}
    assert {"throughput", "latency", "latency_over_time", "comparison"} <= set(pages)
    for name, page in pages.items():
        assert misplaced_texts(page) == [], name


def test_a_run_keeps_its_colour_when_an_earlier_one_has_no_data(draw):
    folder = Folder(runs=["a", "b", "c"])
    folder.percentiles = [row for row in folder.percentiles if row[0] != "a"]
    lines = [line for line in draw(folder, "latency").figure.axes[0].lines if len(line.get_xdata())]
    assert [line.get_color() for line in lines] == style.COLOURS[1:3]
    bars = draw(folder, "comparison").figure.axes[0].patches
    assert [to_hex(bar.get_facecolor()).upper() for bar in bars] == style.COLOURS[:3]


def test_twelve_runs_can_be_told_apart(draw):
    page = draw(Folder(runs=[f"{'x' * 99}{i}{'x' * 99}" for i in range(12)]), "latency")
    assert len({(line.get_color(), line.is_dashed()) for line in page.figure.axes[0].lines}) == 12
    assert len({text.get_text() for text in page.figure.legends[0].get_texts()}) == 12


def test_each_further_nine_gets_the_same_room(draw):
    axes = draw(Folder(), "latency").figure.axes[0]
    assert tick_labels(axes.xaxis) == ["p50", "p90", "p99", "p99.9", "p99.99"]
    assert list(axes.get_xticks()[1:]) == pytest.approx([1, 2, 3, 4])
    assert tuple(axes.lines[0].get_xydata()[-1]) == pytest.approx((4, 0.02 * math.log(1e4)))
    assert "100 ms" in tick_labels(axes.yaxis)


@pytest.mark.parametrize(
    ("duration_s", "label", "last"),
    [
        (0.04, "time (ms)", "40"),
        (90, "time (s)", "90"),
        (600, "time (min)", "10"),
        (86400, "time (h)", "24"),
        (30 * 86400, "time (d)", "30"),
    ],
)
def test_time_is_in_a_unit_that_suits_the_run(draw, duration_s, label, last):
    axes = draw(Folder(duration_s=duration_s), "throughput").figure.axes[0]
    assert (axes.get_xlabel(), tick_labels(axes.xaxis)[-1]) == (label, last)


def test_durations_read_as_people_say_them():
    spoken = [format_duration(one) for one in (0, 0.00025, 0.0813, 0.9996, 100, 1800, 129600)]
    assert spoken == ["0 ms", "250 µs", "81.3 ms", "1,000 ms", "100 s", "30 min", "1.5 d"]


@pytest.mark.parametrize(("replications", "bands"), [(1, 0), (5, 2)])
def test_bands_need_several_replications(draw, replications, bands):
    page = draw(Folder(replications=replications), "throughput")
    assert len(page.figure.axes[0].collections) == bands
    assert any("95%" in text for text in texts(page)) == bool(bands)


def test_runs_with_different_loads_each_show_their_own(draw):
    folder = Folder()
    assert len(draw(folder, "throughput").figure.axes) == 1
    folder.series[0][3] = 150
    offered = draw(folder, "throughput").figure.axes[1]
    assert [line.get_ydata()[0] for line in offered.lines] == [150, 140]


def test_a_batch_that_is_due_at_once_does_not_flatten_the_throughput(draw):
    folder = Folder(runs=["x"])
    folder.series[0][3] = 50000
    page = draw(folder, "throughput")
    assert page.figure.axes[0].get_ylim()[1] < 300
    assert any("50,000/s" in text for text in texts(page))


def test_of_many_queues_the_deepest_are_shown(draw):
    page = draw(Folder(queues=[f"orders.{i}" for i in range(500)], samples=3), "queue_depth")
    assert page.figure.axes[0].get_title("left") == "orders.499: ready"
    assert "The 4 deepest of 500 queues, taking each run's deepest first." in texts(page)


def test_a_series_that_was_left_out_is_zero_and_gets_no_panel_of_its_own(draw):
    folder = Folder()
    page = draw(folder, "queue_depth")
    assert len(page.figure.axes) == 1
    assert "None at any time: work: ready." in texts(page)
    folder.add_series("fair", "queues.work.ready", 3, spread=0)
    ready = draw(folder, "queue_depth").figure.axes[0]
    assert [list(line.get_ydata()) for line in ready.lines] == [[0] * 40, [3] * 40]


def test_a_run_that_lacks_a_queue_has_no_line_for_it(draw):
    folder = Folder(queues=[])
    folder.add_metric("queues.extra.ready.mean", 3)
    folder.add_series("fair", "queues.extra.ready", 3, spread=0)
    lines = draw(folder, "queue_depth").figure.axes[0].lines
    assert [list(line.get_ydata()) for line in lines if len(line.get_ydata())] == [[3] * 40]


def test_noise_is_averaged_but_a_change_is_not(draw):
    folder = Folder(runs=["x"], samples=480)
    page = draw(folder, "throughput")
    rows = [row for row in folder.series if row[2] == "total.throughput"]
    completed = page.figure.axes[0].lines[0].get_ydata()
    assert len(completed) == 60
    assert completed[0] == pytest.approx(sum(row[3] for row in rows[:8]) / 8)
    assert any("mean of 8 intervals" in text for text in texts(page))

    rows[200][3] = 0
    assert min(draw(folder, "throughput").figure.axes[0].lines[0].get_ydata()) == 0


def test_runs_that_coincide_take_turns_on_top(draw):
    folder = Folder(runs=["a", "b", "c"], replications=1)
    assert not draw(folder, "latency").figure.axes[0].patches
    own = [row for row in folder.percentiles if row[0] == "a"]
    folder.percentiles = own + [[run, *row[1:]] for run in "bc" for row in own[:-1]]
    figure = draw(folder, "latency").figure
    figure.canvas.draw()
    below_key = int(figure.bbox.height - figure.axes[0].bbox.y1)
    pixels = np.asarray(figure.canvas.buffer_rgba())[below_key:, :1000, :3]
    for colour in style.COLOURS[:3]:
        assert np.all(pixels == list(bytes.fromhex(colour[1:])), axis=2).sum() > 300


def test_a_pipeline_shows_each_consumers_throughput(draw):
    folder = Folder(runs=["x"])
    for name in ("consumers.fast.throughput", "consumers.slow.throughput", "total.generated"):
        folder.add_metric(name, 100)
    folder.add_metric("total.completed", 100)
    assert draw(folder, "throughput_by_consumer") is None
    folder.add_metric("total.completed", 200)
    assert len(draw(folder, "throughput_by_consumer").figure.axes) == 2


def test_a_value_between_gaps_is_visible(draw):
    folder = Folder(runs=["x"], completes=False)
    [row for row in folder.series if row[2] == "total.latency_ms.p50"][7][3] = 12
    median, tail = draw(folder, "latency_over_time").figure.axes
    assert median.lines[0].get_markevery() == [7]
    assert [text.get_text() for text in tail.texts] == ["Nothing was completed"]


def test_the_stages_stack_up_to_the_mean_latency(draw):
    bars = draw(Folder(runs=["x"]), "latency_breakdown").figure.axes[0].patches
    assert [1000 * bar.get_x() for bar in bars] == pytest.approx([0, 1, 4, 14])
    assert [1000 * bar.get_width() for bar in bars] == pytest.approx([1, 3, 10, 6])


def test_each_instance_has_its_bar_or_its_rank(draw):
    folder = Folder(runs=["x"])
    axes = draw(folder, "busy_share").figure.axes[0]
    assert tick_labels(axes.yaxis) == ["fast #0", "fast #1", "fast #2", "slow"]
    assert [bar.get_width() for bar in axes.patches] == [row[3] for row in folder.instances]

    folder = Folder(runs=["x"], consumers=[("fleet", 6000)])
    [line] = draw(folder, "busy_share").figure.axes[0].lines
    assert list(line.get_ydata()[::2]) == sorted((row[3] for row in folder.instances), reverse=True)


def test_nodes_share_a_scale_and_leave_out_a_level_that_is_always_zero(draw):
    folder = Folder()
    assert draw(folder, "nodes") is None
    run = folder.summary["runs"][-1]["name"]
    for node, leaders in (("b", 1), ("a", 5)):
        folder.add_metric(f"nodes.{node}.memory_bytes.max", 3e6)
        folder.add_series(run, f"nodes.{node}.memory_bytes", 3e6, spread=0)
        folder.add_series(run, f"nodes.{node}.leaders", leaders, spread=0)
    panels = {axes.get_title("left"): axes for axes in draw(folder, "nodes").figure.axes}
    assert list(panels) == ["a: leaders", "a: memory", "b: leaders", "b: memory"]
    assert panels["a: leaders"].get_ylim() == panels["b: leaders"].get_ylim()
    assert max(panels["b: memory"].lines[-1].get_ydata()) == 3


def test_close_events_and_ticks_stay_apart_in_narrow_panels(draw):
    folder = Folder(runs=["x"], duration_s=240)
    folder.add_metric("nodes.a.memory_bytes.max", 1)
    for level in ("leaders", "connections", "memory_bytes"):
        folder.add_series("x", f"nodes.a.{level}", 1, spread=0)
    folder.timeline = [["x", at_s, None, f"at {at_s}"] for at_s in (50, 51, 62, 74, 200)]
    page = draw(folder, "nodes")
    assert misplaced_texts(page) == []
    leaders = page.figure.axes[0]
    assert [flag.get_text() for flag in leaders.texts] == ["1,2,3,4", "5"]
    assert all(flag.get_window_extent().y0 > leaders.bbox.y1 for flag in leaders.texts)
    assert all(tick.is_integer() for tick in leaders.get_yticks())


def test_the_key_leaves_out_a_run_that_has_no_line(draw):
    folder = Folder()
    for metric in ("lag", "lag_s"):
        folder.add_metric(f"consumers.fast.{metric}.max", 3)
        folder.add_series("fair", f"consumers.fast.{metric}", 3)
    page = draw(folder, "lag")
    assert [text.get_text() for text in page.figure.legends[0].get_texts()] == ["fair", "warm-up"]
    assert "No line for round-robin: these consumers read no stream there." in texts(page)


def test_each_run_has_a_queue_among_those_shown(draw):
    folder = Folder(runs=["log"], queues=[f"part-{i}" for i in range(9)], samples=3)
    other = Folder(runs=["queue"], samples=3)
    folder.summary["runs"] += other.summary["runs"]
    folder.series += other.series
    titles = [axes.get_title("left") for axes in draw(folder, "queue_depth").figure.axes]
    assert "work: delivered, not yet acked" in titles


def test_some_plots_appear_only_when_they_have_something_to_show(draw):
    folder = Folder()
    assert draw(folder, "instances") is None
    assert draw(folder, "latency_by_producer") is None
    assert "Discarded" not in texts(draw(folder, "comparison"))

    folder = Folder(producers=["web", "batch"])
    folder.series[-1][3] = 0
    folder.add_metric("total.discarded", 3)
    assert [axes.get_title("left") for axes in draw(folder, "instances").figure.axes] == ["slow"]
    assert len(draw(folder, "latency_by_producer").figure.axes) == 2
    assert "Discarded" in texts(draw(folder, "comparison"))


def test_the_timeline_and_the_warm_up_are_marked(draw):
    folder = Folder(replications=1)
    folder.timeline = [[run, 60, 80, "crash consumers.fast"] for run in ("round-robin", "fair")]
    folder.timeline.append(["fair", 310, None, "purge queues.work"])
    page = draw(folder, "throughput")
    assert {
        "warm-up",
        "[1] crash consumers.fast: at 1 min for 20 s",
        "[2] purge queues.work: at 5 min 10 s; only in fair",
    } <= set(texts(page))
    spans, lines = page.figure.axes[0].collections
    assert [tuple(path.get_extents().intervalx) for path in spans.get_paths()] == [(60, 80)]
    assert [segment[0][0] for segment in lines.get_segments()] == [60, 310]


def test_what_ifs_and_unstable_runs_are_marked(draw):
    folder = Folder()
    folder.summary["runs"][0]["warnings"] = [{"code": "unstable"}]
    folder.summary["runs"][1]["what_if"] = True
    for name in ("latency", "comparison", "latency_breakdown"):
        written = texts(draw(folder, name))
        assert "fair (what-if)" in written
        assert any(text.startswith("The backlog grows in round-robin.") for text in written)


def test_names_stay_text(draw, tmp_path):
    names = ["$5 to $10", r"$\oops{$", "_hidden", "<b>&--", "=1+1", "'quoted'", "订单", "a,b"]
    page = draw(Folder(runs=[*names, "two\nlines\x01"]), "latency")
    assert all(len(line.get_xdata()) for line in page.figure.axes[0].lines)
    page.save(tmp_path / "plot")
    written = {element.text for element in ElementTree.parse(tmp_path / "plot.svg").iter()}
    assert {*names, "two lines "} <= written


def test_characters_that_no_font_has_are_reported(draw, monkeypatch, capsys):
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", list)
    draw(Folder(runs=["Größe", "单"]), "latency")
    assert "No font has 单," in capsys.readouterr().err
