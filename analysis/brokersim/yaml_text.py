"""Python's values as the YAML that the program reads.

A YAML library would quote by other rules than the program's, to which `010` is ten and `no` is
text, and which reads `30s` as a duration or `1..16` as a range only without quotes.
"""

import json
import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import timedelta
from decimal import Decimal
from enum import Enum
from numbers import Integral, Real
from typing import Any

from brokersim.errors import BadInputError

BARE = re.compile(r"\w(?:[\w./%+@-]|[: ](?=\w))*")
TYPED = re.compile(r"true|false|null|\d[\d_]*\.?\d*(?:e[-+]?\d+)?", re.IGNORECASE)
DEEPEST_NESTING = 64
DURATION_UNITS = {"s": 1_000_000, "ms": 1000, "us": 1}


def is_list(value: Any) -> bool:
    is_single = isinstance(value, str | bytes | Mapping) or getattr(value, "ndim", 1) == 0
    return isinstance(value, Iterable) and not is_single


def items_of(values: Iterable[Any]) -> list[Any]:
    """A set's own order would differ from one process to the next."""
    if isinstance(values, set | frozenset):
        return sorted(values, key=lambda one: (0, one) if isinstance(one, Real) else (1, str(one)))
    return list(values)


def without_numpy(value: Any) -> Any:
    kind = getattr(getattr(value, "dtype", None), "kind", None)
    if kind == "f":
        return float(str(value))  # else 0.1 in 32 bits becomes 0.10000000149
    if kind == "m":
        return value.astype("timedelta64[us]").item()
    return value.item() if kind else value


def scalar(value: Any, place: str) -> str:
    value = value.value if isinstance(value, Enum) else without_numpy(value)
    if isinstance(value, os.PathLike):
        value = os.fsdecode(value)
    if isinstance(value, str) and BARE.fullmatch(value) and not TYPED.fullmatch(value):
        return value
    if value is None or isinstance(value, str | bool):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, Integral):
        return str(int(value))
    if isinstance(value, Real | Decimal) and math.isfinite(value):
        return repr(float(value))
    if isinstance(value, timedelta):
        count = value // timedelta(microseconds=1)
        return next(f"{count // n}{unit}" for unit, n in DURATION_UNITS.items() if count % n == 0)
    raise BadInputError(
        f"{place}: a scenario cannot hold {value!r:.60}; "
        "use text, finite numbers, timedeltas, lists and dicts"
    )


def entries(value: Any, place: str, depth: int) -> list[tuple[str, Any, str]]:
    """Of a map or a list: what begins each entry, its value and its place."""
    if depth > DEEPEST_NESTING:
        raise BadInputError(f"{place:.200}: nested too deeply; a value cannot contain itself")
    if isinstance(value, Mapping):
        return [(f"{scalar(key, place)}:", one, f"{place}[{key!r}]") for key, one in value.items()]
    return [("-", one, f"{place}[{index}]") for index, one in enumerate(items_of(value))]


def one_line(value: Any, place: str, depth: int = 0) -> str:
    """`place` is what an error calls the value."""
    if isinstance(value, Mapping):
        own = entries(value, place, depth)
        pairs = (f"{key} {one_line(one, where, depth + 1)}" for key, one, where in own)
        return f"{{{', '.join(pairs)}}}"
    if is_list(value):
        own = entries(value, place, depth)
        return f"[{', '.join(one_line(one, where, depth + 1) for _, one, where in own)}]"
    return scalar(value, place)


def lines(value: Any, place: str, depth: int = 0) -> Iterator[tuple[str, str]]:
    """A line for each entry, with its place, so that a line number can be turned into keys."""
    for start, one, where in entries(value, place, depth):
        entry = items_of(one) if is_list(one) else one
        if isinstance(entry, Mapping | list) and entry:
            yield "  " * depth + start, where
            yield from lines(entry, where, depth + 1)
        else:
            yield f"{'  ' * depth}{start} {one_line(entry, where)}", where
