"""summary.json."""

import json
import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from brokersim.results.files import REMEDY, ResultError, Source, number, read_json

FORMAT = 1
# Each section, with the count that says how many messages pass through one of its parts.
SECTIONS = {
    "producers": "published",
    "exchanges": "routed",
    "queues": "enqueued",
    "consumers": "completed",
    "shovels": "forwarded",
    "federation": "forwarded",
}


class Estimate(NamedTuple):
    value: float = math.nan
    ci95: float = math.nan


class Notice(NamedTuple):
    code: str
    subject: str
    message: str


class Expectation(NamedTuple):
    that: str
    holds: bool
    metric: str
    value: float
    bound: float
    from_s: float  # NaN, like to_s, unless it has a window of its own
    to_s: float
    in_each: bool
    # An alternative of the scenario's ranges gives the other verdict.
    holds_in_part: bool

    @property
    def is_of_whole_run(self) -> bool:
        return math.isnan(self.from_s) and math.isnan(self.to_s)


@dataclass(frozen=True)
class Run:
    position: int
    name: str
    parameters: dict[str, str]
    what_if: bool
    rabbitmq_lacks: str
    on_fresh_seeds: bool
    duration_s: float
    warmup_s: float
    error: str
    warnings: list[Notice]
    expectations: list[Expectation]
    metrics: dict[str, Estimate]
    differences: dict[str, Estimate]
    # The least and the greatest value of each metric. Empty unless the scenario has ranges.
    ranges: dict[str, tuple[float, float]]

    def metric(self, name: str) -> Estimate:
        return self.metrics.get(name, Estimate())

    def ids(self, section: str, name: str) -> list[str]:
        """Of the parts in a section that have that metric."""
        start, end = f"{section}.", f".{name}"
        own = (one for one in self.metrics if one.startswith(start) and one.endswith(end))
        return [one[len(start) : -len(end)] for one in own]

    @property
    def warning_codes(self) -> set[str]:
        return {warning.code for warning in self.warnings}

    @property
    def passes(self) -> bool:
        return not self.error and all(expectation.holds for expectation in self.expectations)


@dataclass(frozen=True)
class Summary:
    command: str
    scenario: str
    description: str
    seed: int
    replications: int
    runs: list[Run]
    # Of a sweep or a search: the paths that vary.
    axes: list[str]
    # What the command takes beyond its scenario, to give this result again.
    options: list[str]
    best: dict[str, str]
    # With ranges: the first value that holds in some alternative, and the first that holds in all.
    best_in_some: dict[str, str]
    best_in_all: dict[str, str]
    model: str
    exact: dict[str, float]
    # Empty in a folder from before the program wrote one.
    answer: list[str] = field(default_factory=list)

    @property
    def passes(self) -> bool:
        """A search tries values that fail on its way."""
        return bool(self.best) if self.command == "tune" else all(run.passes for run in self.runs)

    @property
    def has_ranges(self) -> bool:
        return any(run.ranges for run in self.runs)

    def expected_metrics(self) -> list[str]:
        expectations = (one for run in self.runs for one in run.expectations)
        return list(dict.fromkeys(one.metric for one in expectations if one.is_of_whole_run))

    def ranked_ids(self, section: str, *suffixes: str) -> list[str]:
        """Ids, by the greatest sum that those metrics of theirs have in any run."""
        scores: dict[str, float] = {}
        for run in self.runs:
            for own_id in run.ids(section, suffixes[0]):
                values = [run.metric(f"{section}.{own_id}.{end}").value for end in suffixes]
                score = sum(value for value in values if not math.isnan(value))
                scores[own_id] = max(scores.get(own_id, 0), score)
        return sorted(scores, key=lambda own_id: -scores[own_id])


def parse_parameters(values: Any) -> dict[str, str]:
    return {
        path: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for path, value in values.items()
    }


def parse_estimates(figures: Any) -> dict[str, Estimate]:
    return {
        name: Estimate(number(figure["value"]), number(figure.get("ci95")))
        for name, figure in figures.items()
    }


def parse_expectation(entry: Any) -> Expectation:
    return Expectation(
        str(entry["that"]),
        bool(entry["holds"]),
        str(entry["metric"]),
        value=number(entry["value"]),
        bound=number(entry["bound"]),
        from_s=number(entry.get("from_s")),
        to_s=number(entry.get("to_s")),
        in_each=entry.get("in") == "each",
        holds_in_part=bool(entry.get("holds_in_part")),
    )


def parse_run(position: int, entry: Any) -> Run:
    return Run(
        position=position,
        name=str(entry["name"]),
        parameters=parse_parameters(entry.get("parameters", {})),
        what_if=bool(entry.get("what_if")),
        rabbitmq_lacks=str(entry.get("rabbitmq_lacks", "this dispatch policy")),
        on_fresh_seeds="seed" in entry,
        duration_s=float(entry["duration_s"]),
        warmup_s=float(entry["warmup_s"]),
        error=str(entry.get("error", "")),
        warnings=[
            Notice(*(str(warning.get(key, "")) for key in Notice._fields))
            for warning in entry.get("warnings", [])
        ],
        expectations=[parse_expectation(one) for one in entry.get("expectations", [])],
        metrics=parse_estimates(entry["metrics"]),
        differences=parse_estimates(entry.get("differences", {})),
        ranges={
            name: (number(figure["range"][0]), number(figure["range"][1]))
            for name, figure in entry["metrics"].items()
            if "range" in figure
        },
    )


def parse_options(document: Any) -> list[str]:
    options = ["--shard", str(document["shard"])] if "shard" in document else []
    for name, value in document.get("search", {}).items():
        if value:
            options += [f"--{name}"] if value is True else [f"--{name}", str(value)]
    return options


def parse_summary(document: Any, runs: list[Run]) -> Summary:
    theory = document.get("theory", {})
    axes = [str(path) for path in document.get("axes", [])]
    if absent := [path for run in runs for path in axes if path not in run.parameters]:
        raise KeyError(absent[0])
    return Summary(
        command=str(document.get("command", "run")),
        scenario=str(document["scenario"]),
        description=str(document.get("description", "")),
        seed=int(document.get("seed", 1)),
        replications=int(document["replications"]),
        runs=runs,
        axes=axes,
        options=parse_options(document),
        best=parse_parameters(document.get("best") or {}),
        best_in_some=parse_parameters(document.get("best_in_some") or {}),
        best_in_all=parse_parameters(document.get("best_in_all") or {}),
        model=str(theory.get("model", "")),
        exact={name: number(value) for name, value in theory.get("metrics", {}).items()},
        answer=[str(sentence) for sentence in document.get("answer", [])],
    )


def read_summary(folder: Source) -> Summary:
    path = folder / "summary.json"
    document = read_json(path)
    try:
        if document["format"] != FORMAT:
            raise ResultError(
                f"{path}: format {document['format']} is not {FORMAT}; "
                "plot it with the brokersim that wrote it"
            )
        runs = [parse_run(position, entry) for position, entry in enumerate(document["runs"])]
        if not runs:
            raise ResultError(f"{path}: it has no runs; {REMEDY}")
        return parse_summary(document, runs)
    except KeyError as error:
        raise ResultError(f"{path}: the key {error} is missing; {REMEDY}") from error
    except (AttributeError, IndexError, TypeError, ValueError) as error:
        raise ResultError(f"{path}: not a summary ({error}); {REMEDY}") from error
