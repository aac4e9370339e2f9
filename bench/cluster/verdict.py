"""The rule by which a real run agrees with its prediction. docs/cluster.md states it in words."""

from enum import IntEnum
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

# The least and the most of a figure over the simulated replications.
Prediction = dict[str, tuple[float, float]]


class Slack(NamedTuple):
    """A bound is widened by this share of itself, or by `least` if that is more."""

    share: float
    least: float


FIGURES = {
    "total.completed": Slack(0.02, 5),
    "total.lost": Slack(0.1, 5),
    "total.lost_confirmed": Slack(0.1, 5),
    "total.duplicates": Slack(0.1, 5),
    "total.unfinished": Slack(0.1, 5),
    "total.latency_ms.p50": Slack(0.1, 1500),
    "producers.*.confirmed": Slack(0.02, 5),
    "producers.*.nacked": Slack(0.1, 5),
    "producers.*.confirm_ms.max": Slack(0.1, 1500),
    "queues.*.redelivered": Slack(0.1, 5),
    "consumers.*.completed": Slack(0.1, 5),
    "consumers.*.disconnects": Slack(0, 0),
    "consumers.*.latency_ms.max": Slack(0.1, 1500),
    "nodes.*.alarm_s": Slack(0.25, 2),
    "nodes.*.leaders.final": Slack(0, 0),
    "nodes.*.connections.final": Slack(0, 0),
}
# A run is spoilt if a fault is this many seconds off its time, or the clients fall this far behind.
MOST_FAULT_DELAY = 3.0
MOST_CLIENT_DELAY = 1.0


class Verdict(IntEnum):
    AGREES = 0
    DIFFERS_IN_DEGREE = 1
    DIFFERS_IN_KIND = 2

    def __str__(self) -> str:
        return self.name.lower().replace("_", " ")


def slacks_of(figure: str) -> list[Slack]:
    """One, or none for a figure that is not judged."""
    return [slack for name, slack in FIGURES.items() if fnmatchcase(figure, name)]


def predict(metrics: dict[str, Any]) -> Prediction:
    """From the metrics of a summary. A time that nothing took counts as 0."""
    values = {name: [one or 0 for one in metric["values"]] for name, metric in metrics.items()}
    return {name: (min(each), max(each)) for name, each in values.items() if slacks_of(name)}


def judge(figure: str, real: float, low: float, high: float) -> Verdict:
    [slack] = slacks_of(figure)

    def is_within(below: float, above: float) -> bool:
        return low - max(below * low, slack.least) <= real <= high + max(above * high, slack.least)

    if figure.startswith("total.lost") and high == 0 < real:
        return Verdict.DIFFERS_IN_KIND
    if is_within(slack.share, slack.share):
        return Verdict.AGREES
    return Verdict.DIFFERS_IN_DEGREE if is_within(0.5, 1) else Verdict.DIFFERS_IN_KIND


def spoilers(fault_delays: list[tuple[str, float]], client_delay: float) -> list[str]:
    """The ways in which what was played was not the scenario."""
    found = [
        f"{what} {delay:+.1f} s off its time"
        for what, delay in fault_delays
        if abs(delay) > MOST_FAULT_DELAY
    ]
    if client_delay > MOST_CLIENT_DELAY:
        found.append(f"the clients fell {client_delay:.1f} s behind")
    return found
