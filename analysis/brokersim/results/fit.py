"""fit.json of a capture's folder."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from brokersim.results.files import ResultError, number, read_json

FORMAT = 1
REMEDY = "run `brokersim fit` on its folder"


class Means(NamedTuple):
    observed: float
    simulated: float


class Readings(NamedTuple):
    observed: list[float]
    # One list for each replication.
    simulated: list[list[float]]


@dataclass(frozen=True)
class Queue:
    name: str
    misfits: list[str]
    means: dict[str, Means]
    # Empty for all but the first few queues.
    series: dict[str, Readings]


@dataclass(frozen=True)
class Fit:
    scenario: str
    verdict: str
    replications: int
    times_s: list[float]
    queues: list[Queue]


def parse_queue(entry: Any) -> Queue:
    return Queue(
        name=str(entry["id"]),
        misfits=[str(name) for name in entry["misfits"]],
        means={
            name: Means(number(entry[name]["observed"]), number(entry[name]["simulated"]))
            for name in ("ack_rate", "ready", "unacked")
        },
        series={
            name: Readings(own["observed"], own["simulated"])
            for name, own in entry.get("series", {}).items()
        },
    )


def read_fit(folder: Path) -> Fit:
    path = folder / "fit.json"
    document = read_json(path)
    try:
        if document["format"] != FORMAT:
            raise ResultError(f"{path}: format {document['format']} is not {FORMAT}; {REMEDY}")
        return Fit(
            scenario=str(document["scenario"]),
            verdict=str(document["text"]),
            replications=int(document["replications"]),
            times_s=[float(time) for time in document["times_s"]],
            queues=[parse_queue(entry) for entry in document["queues"]],
        )
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise ResultError(f"{path}: not a fit ({error}); {REMEDY}") from error
