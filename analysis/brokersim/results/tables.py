"""The CSV files of a result folder, beside its summary."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import NamedTuple

from brokersim.results.files import Source, number, read_rows, text
from brokersim.results.summary import Run, Summary


@dataclass
class Curve:
    x: list[float] = field(default_factory=list)
    value: list[float] = field(default_factory=list)
    ci95: list[float] = field(default_factory=list)

    def summed(self) -> "Curve":
        """Turns a rate over time into the count so far, whose interval is not known."""
        lengths = (end - start for start, end in pairwise([0, *self.x]))
        counts = accumulate(rate * length for rate, length in zip(self.value, lengths, strict=True))
        return Curve(self.x, list(counts), [0.0] * len(self.x))


# By run and metric; for instances, by run and consumer.
Curves = dict[tuple[str, str], Curve]


class Event(NamedTuple):
    run: str
    at_s: float
    until_s: float  # NaN if it has no end
    label: str


class Link(NamedTuple):
    """A way that messages can take. Its ends are paths, such as queues.work."""

    source: str
    target: str
    kind: str
    routing_key: str


@dataclass(frozen=True)
class Results:
    summary: Summary
    series: Curves
    percentiles: Curves
    instances: Curves
    timeline: list[Event]

    @property
    def runs(self) -> list[Run]:
        return self.summary.runs

    def over_time(self, run: Run, metric: str) -> Curve:
        """Puts back a series that the file leaves out for being zero throughout."""
        if (run.name, metric) in self.series or metric.startswith("total."):
            return self.series.get((run.name, metric), Curve())
        times = self.over_time(run, "total.throughput").x
        return Curve(times, [0.0] * len(times), [0.0] * len(times))


def read_curves(
    path: Source, key: str, x: str, y: str, is_wanted: Callable[[str], bool] = lambda _: True
) -> Curves:
    curves: Curves = defaultdict(Curve)

    def take(run: str, name: str, at: str, value: str, ci95: str) -> None:
        if is_wanted(name):
            curve = curves[text(run), text(name)]
            curve.x.append(float(at))
            curve.value.append(number(value))
            curve.ci95.append(number(ci95))

    read_rows(path, ["run", key, x, y, "ci95"], take)
    return dict(curves)


def read_timeline(path: Source) -> list[Event]:
    events = []

    def take(run: str, at_s: str, until_s: str, label: str) -> None:
        events.append(Event(text(run), float(at_s), number(until_s), text(label)))

    read_rows(path, Event._fields, take)
    return events


def read_topology(folder: Source) -> dict[str, list[Link]]:
    """By run."""
    links: dict[str, list[Link]] = defaultdict(list)

    def take(run: str, *cells: str) -> None:
        links[text(run)].append(Link(*map(text, cells)))

    read_rows(folder / "topology.csv", ["run", *Link._fields], take)
    return links


def read_results(folder: Source, summary: Summary, wanted_series: set[str]) -> Results:
    """Only the wanted time series are kept, since hundreds of queues make millions of rows."""
    names = {run.name for run in summary.runs}
    return Results(
        summary,
        read_curves(
            folder / "timeseries.csv", "metric", "time_s", "value", wanted_series.__contains__
        ),
        read_curves(folder / "latency.csv", "metric", "percentile", "value"),
        read_curves(folder / "instances.csv", "consumer", "instance", "busy_share"),
        [event for event in read_timeline(folder / "timeline.csv") if event.run in names],
    )
