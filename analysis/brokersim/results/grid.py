"""The points of a sweep or a search, by the values of their parameters."""

import math
import re
from dataclasses import dataclass

from brokersim.results.summary import Run, Summary

QUANTITY = re.compile(r"(-?\d+(?:\.\d+)?(?:e[-+]?\d+)?) ?([^\d]*)")
# Durations and rates are comparable in any of their units.
UNITS = {
    **{
        unit: ("s", size)
        for unit, size in zip(
            ("us", "ms", "s", "m", "min", "h", "d"),
            (1e-6, 1e-3, 1, 60, 60, 3600, 86400),
            strict=True,
        )
    },
    "/min": ("/s", 1 / 60),
    "/h": ("/s", 1 / 3600),
}


def magnitudes(values: list[str]) -> list[float] | None:
    """None unless they are distinct amounts of one kind."""
    kinds, amounts = set(), []
    for value in values:
        match = QUANTITY.fullmatch(value)
        if not match:
            return None
        kind, size = UNITS.get(match[2], (match[2], 1))
        amounts.append(float(match[1]) * size)
        if amounts[-1] != 0:
            kinds.add(kind)
    return amounts if len(kinds) <= 1 and len(set(amounts)) == len(amounts) else None


def places_of(amounts: list[float]) -> list[float]:
    """As they are, unless most would crowd at one end: then logarithms, or even steps from zero."""
    low, middle, high = amounts[0], amounts[(len(amounts) - 1) // 2], amounts[-1]
    if len(amounts) < 3 or middle - low > (high - low) / 5:
        return amounts
    return [math.log(amount) for amount in amounts] if low > 0 else list(range(len(amounts)))


@dataclass(frozen=True)
class Parameter:
    path: str
    # As little of the path as still says what it is.
    name: str
    # Each value, in order, and where it goes on an axis.
    places: dict[str, float]
    is_amount: bool


class Grid:
    def __init__(self, summary: Summary, load_first: bool = False) -> None:
        self.points = [run for run in summary.runs if not run.on_fresh_seeds]
        keys = [path.rpartition(".")[2] for path in summary.axes]
        parameters = [
            self._parameter(path, key if keys.count(key) == 1 else path)
            for path, key in zip(summary.axes, keys, strict=True)
        ]
        # The one that makes the best horizontal axis comes first.
        self.parameters = sorted(
            parameters, key=lambda one: (len(one.places) < 2, not one.is_amount, -len(one.places))
        )

        if load_first:
            self.parameters.sort(
                key=lambda one: one.path.split(".")[0] not in ("load", "producers")
            )

    def _parameter(self, path: str, name: str) -> Parameter:
        values = list(dict.fromkeys(run.parameters[path] for run in self.points))
        amounts = magnitudes(values)
        if amounts is None:
            return Parameter(path, name, {value: i for i, value in enumerate(values)}, False)
        ordered = [value for _, value in sorted(zip(amounts, values, strict=True))]
        places = dict(zip(ordered, places_of(sorted(amounts)), strict=True))
        return Parameter(path, name, places, True)

    def slices(self, along: int) -> dict[str, list[Run]]:
        """Points that differ only in the first `along` parameters, named by the others' values."""

        def order(run: Run) -> list[float]:
            rest_first = self.parameters[along:] + self.parameters[:along]
            return [one.places[run.parameters[one.path]] for one in rest_first]

        slices: dict[str, list[Run]] = {}
        for run in sorted(self.points, key=order):
            values = (f"{one.name}={run.parameters[one.path]}" for one in self.parameters[along:])
            slices.setdefault(", ".join(values), []).append(run)
        return slices
