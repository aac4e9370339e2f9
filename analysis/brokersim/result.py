"""What a command found, as tables and plots."""

import math
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from brokersim.errors import BadInputError, choices
from brokersim.program import Folder
from brokersim.results.answer import answer_of
from brokersim.results.files import Copy, number, read_json, read_rows, text
from brokersim.results.summary import Expectation, Notice, read_summary

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

    from brokersim.results.tables import Results

TABLES = {
    "timeseries": ["run", "time_s", "metric", "value", "ci95"],
    "latency": ["run", "metric", "percentile", "value", "ci95"],
    "instances": ["run", "consumer", "instance", "busy_share", "ci95"],
    "timeline": ["run", "at_s", "until_s", "label"],
    "topology": ["run", "source", "target", "kind", "routing_key"],
}
# The type of each column that does not hold text.
TYPES: dict[str, type] = {
    **dict.fromkeys(("value", "ci95", "low", "high", "bound", "percentile", "busy_share"), float),
    **dict.fromkeys(("time_s", "at_s", "until_s", "from_s", "to_s"), float),
    **dict.fromkeys(("instance", "replication"), int),
    **dict.fromkeys(("holds", "in_each", "holds_in_part"), bool),
}


def frame(columns: list[str], rows: Iterable[Iterable[Any]]) -> "DataFrame":
    """Its columns have their types even if it is empty."""
    import pandas

    table = pandas.DataFrame(map(tuple, rows), columns=columns)
    return table.astype({name: TYPES.get(name, object) for name in columns})


class Result:
    """The results of `run`, `compare`, `sweep`, `tune` or `load`.

    They are held in memory, so a later change to their folder does not reach them. Each table is
    a tidy pandas frame, in which NaN is a figure that cannot be computed.
    """

    def __init__(self, folder: Path, is_kept: bool = True) -> None:
        #: Where the results are stored, if they are.
        self.folder = folder if is_kept else None
        self._files = Copy.of(folder, ["summary.json", *(f"{name}.csv" for name in TABLES)])
        self._summary = read_summary(self._files)

    @property
    def answer(self) -> str:
        """What the figures say, in a sentence or two."""
        return " ".join(answer_of(self._summary))

    @property
    def passed(self) -> bool:
        """Whether the command would end with status 0."""
        return self._summary.passes

    @property
    def best(self) -> dict[str, Any] | None:
        """The path and value that `tune` found."""
        best: dict[str, Any] | None = self.summary.get("best")
        return best

    @cached_property
    def summary(self) -> dict[str, Any]:
        """All of summary.json."""
        return dict(read_json(self._files / "summary.json"))

    def value(self, metric: str, run: str | None = None) -> float:
        """One figure. `run` is needed only if there are several."""
        runs = {one.name: one for one in self._summary.runs}
        if run is None and len(runs) == 1:
            [run] = runs
        if run not in runs:
            raise BadInputError(f"run={run!r} names no run; {choices(str(run), runs)}")
        metrics = runs[run].metrics
        if metric not in metrics and not runs[run].error:
            raise BadInputError(f"there is no metric {metric!r}; {choices(metric, metrics)}")
        return runs[run].metric(metric).value

    @cached_property
    def metrics(self) -> "DataFrame":
        """run, metric, value, ci95"""
        rows = (
            (run.name, name, *one)
            for run in self._summary.runs
            for name, one in run.metrics.items()
        )
        return frame(["run", "metric", "value", "ci95"], rows)

    @cached_property
    def differences(self) -> "DataFrame":
        """run, metric, value, ci95: each run of a comparison minus the first."""
        runs = self._summary.runs
        rows = ((run.name, name, *one) for run in runs for name, one in run.differences.items())
        return frame(["run", "metric", "value", "ci95"], rows)

    @cached_property
    def ranges(self) -> "DataFrame":
        """run, metric, low, high: over the alternatives of a scenario with `ranges`."""
        runs = self._summary.runs
        rows = ((run.name, name, *ends) for run in runs for name, ends in run.ranges.items())
        return frame(["run", "metric", "low", "high"], rows)

    @cached_property
    def replications(self) -> "DataFrame":
        """run, metric, replication, value"""
        rows = (
            (run["name"], name, index, number(value))
            for run in self.summary["runs"]
            for name, one in run["metrics"].items()
            for index, value in enumerate(one.get("values", ()))
        )
        return frame(["run", "metric", "replication", "value"], rows)

    @cached_property
    def runs(self) -> "DataFrame":
        """run, a column for each path that a run sets, passed, what_if, error"""
        import pandas

        settings = [run.get("parameters", {}) for run in self.summary["runs"]]
        paths = dict.fromkeys(path for own in settings for path in own)
        return pandas.DataFrame(
            {"run": run.name}
            | {path: own.get(path, math.nan) for path in paths}
            | {"passed": run.passes, "what_if": run.what_if, "error": run.error}
            for run, own in zip(self._summary.runs, settings, strict=True)
        )

    @cached_property
    def warnings(self) -> "DataFrame":
        """run, code, subject, message"""
        rows = ((run.name, *one) for run in self._summary.runs for one in run.warnings)
        return frame(["run", *Notice._fields], rows)

    @cached_property
    def expectations(self) -> "DataFrame":
        """run, that, holds, metric, value, bound, from_s, to_s, in_each, holds_in_part"""
        rows = ((run.name, *one) for run in self._summary.runs for one in run.expectations)
        return frame(["run", *Expectation._fields], rows)

    @cached_property
    def timeseries(self) -> "DataFrame":
        """run, time_s, metric, value, ci95"""
        return self._table("timeseries")

    @cached_property
    def latency(self) -> "DataFrame":
        """run, metric, percentile, value, ci95"""
        return self._table("latency")

    @cached_property
    def instances(self) -> "DataFrame":
        """run, consumer, instance, busy_share, ci95"""
        return self._table("instances")

    @cached_property
    def timeline(self) -> "DataFrame":
        """run, at_s, until_s, label"""
        return self._table("timeline")

    @cached_property
    def topology(self) -> "DataFrame":
        """run, source, target, kind, routing_key"""
        return self._table("topology")

    def plot(self, name: str = "latency") -> "Figure":
        """One of the plots that `-o` writes. pyplot does not know the figure: use its `savefig`."""
        from brokersim.figures.gallery import figure_named

        return figure_named(self._drawn, name)

    def __repr__(self) -> str:
        summary = self._summary
        count = f"{len(summary.runs):,} run" + "s" * (len(summary.runs) > 1)
        return f"<brokersim {summary.command} of {summary.scenario}, {count}: {self.answer}>"

    def _repr_html_(self) -> str:
        from brokersim.report.document import notebook_view

        return notebook_view(self._summary)

    @cached_property
    def _drawn(self) -> "Results":
        from brokersim.figures.gallery import read_drawn

        return read_drawn(self._files, self._summary)

    def _table(self, name: str) -> "DataFrame":
        columns = TABLES[name]
        rows: list[tuple[Any, ...]] = []
        readers = [number if one in TYPES else text for one in columns]

        def take(*cells: str) -> None:
            rows.append(tuple(read(cell) for read, cell in zip(readers, cells, strict=True)))

        read_rows(self._files / f"{name}.csv", columns, take)
        return frame(columns, rows)


def load(folder: Folder) -> Result:
    """Opens a result folder, which `output` or a command's `-o` wrote."""
    return Result(Path(folder))
