"""What a sweep's plots show, read back from matplotlib's objects."""

import math
from itertools import pairwise, product

import pytest
from made_up_results import Folder
from test_figures import loaded, misplaced_texts, texts, tick_labels

from brokersim.figures.gallery import SWEEP_FIGURES

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")


def sweep(**axes):
    """Point i has the mean latency 20 * (i + 1) ms, and expects it to be under 70 ms."""
    points = [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
    folder = Folder(runs=[str(point) for point in points], samples=1)
    folder.summary["axes"] = list(axes)
    for run, point in zip(folder.summary["runs"], points, strict=True):
        mean = run["metrics"]["total.latency_ms.mean"]["value"]
        check = {"metric": "total.latency_ms.mean", "value": mean, "bound": 70}
        run["parameters"] = point
        run["expectations"] = [{"that": "mean < 70", "holds": mean < 70, **check}]
    return folder


@pytest.fixture
def draw(tmp_path):
    return lambda folder, name: SWEEP_FIGURES[name](loaded(folder, tmp_path))


def test_the_longest_axis_runs_across_with_a_line_and_a_band_for_each_other_value(draw):
    page = draw(sweep(count=[1, 2], prefetch=[1, 2, 3]), "latency")
    axes = page.figure.axes[0]
    first, second, bound = ([1000 * y for y in line.get_ydata()] for line in axes.lines)
    assert (first, second) == (pytest.approx([20, 40, 60]), pytest.approx([80, 100, 120]))
    assert bound == pytest.approx([70, 70])
    band = axes.collections[0].get_paths()[0].get_extents()
    assert (1000 * band.y0, 1000 * band.y1) == pytest.approx((18, 66))
    assert axes.get_xlabel() == "prefetch"
    assert {"count=1", "count=2", "an expectation fails"} <= set(texts(page))


@pytest.mark.parametrize(
    ("values", "labels", "steps"),
    [
        ([5, 1, 3, 4], ["1", "3", "4", "5"], [2, 1, 1]),
        ([1, 4, 16, 64], ["1", "4", "16", "64"], [math.log(4)] * 3),
        ([0, 1, 10, 100], ["0", "1", "10", "100"], [1, 1, 1]),
        (["1s", "500ms", "1.5s"], ["500ms", "1s", "1.5s"], [0.5, 0.5]),
        (["fair", "auto"], ["fair", "auto"], [1]),
    ],
)
def test_values_are_placed_by_what_they_mean(draw, values, labels, steps):
    axes = draw(sweep(x=values), "throughput").figure.axes[0]
    assert tick_labels(axes.xaxis) == labels
    assert [b - a for a, b in pairwise(axes.get_xticks())] == pytest.approx(steps)


def test_a_heat_map_has_each_point_in_its_cell(draw):
    assert draw(sweep(count=[1, 2]), "heat_maps") is None
    folder = sweep(count=[1, 2], prefetch=[1, 2, 3])
    del folder.summary["runs"][1]  # as in a shard
    axes = draw(folder, "heat_maps").figure.axes[0]
    assert axes.images[0].get_array().tolist() == [[20, None, 60], [80, 100, 120]]
    assert [round(y) for _, y in axes.collections[0].get_offsets()] == [1, 1, 1]


@pytest.mark.parametrize("load", [{"producers.web.rate": ["1/s", "2/s"]}, {"load": [1, 2]}])
def test_latency_against_throughput_follows_the_load(draw, load):
    folder = sweep(prefetch=[1, 2, 3], **load)
    lines = draw(folder, "latency_vs_throughput").figure.axes[0].lines
    assert len(lines) == 3
    assert lines[0].get_xydata().tolist() == [[140, 0.02], [140, 0.04]]


def test_large_odd_and_empty_sweeps_stay_on_the_page(tmp_path):
    long = "$long{" * 20
    empty = sweep(x=[1, 2], y=[{"a": 1}, [2]])
    for run in empty.summary["runs"]:
        run.update(metrics={}, expectations=[], error="too many messages")
    for folder in (sweep(**{long: range(50), "y": [long + str(i) for i in range(20)]}), empty):
        results = loaded(folder, tmp_path)
        for name, figure in SWEEP_FIGURES.items():
            if page := figure(results):
                assert misplaced_texts(page) == [], name
