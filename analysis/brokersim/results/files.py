"""Reads the files of a result folder."""

import csv
import json
import math
from collections.abc import Callable, Sequence
from operator import itemgetter
from pathlib import Path
from typing import Any

from brokersim.entry import BadInputError

REMEDY = "write the folder again with -o"


class ResultError(BadInputError):
    """A result file is missing or unsound. The text names the file, the cause and the remedy."""


def number(cell: Any) -> float:
    """What could not be computed becomes NaN, which matplotlib leaves undrawn."""
    value = math.nan if cell is None or cell == "" else float(cell)
    return value if math.isfinite(value) else math.nan


def text(cell: str) -> str:
    """Takes off the quote that keeps a spreadsheet from seeing a formula."""
    return cell.removeprefix("'")


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except OSError as error:
        raise ResultError(f"{path}: {error.strerror}; name a folder that -o wrote") from error
    except ValueError as error:
        raise ResultError(f"{path}: not JSON: {error}; {REMEDY}") from error


def read_rows(path: Path, columns: Sequence[str], take: Callable[..., None]) -> None:
    """Calls `take` with those cells of each row. An absent file has no rows."""
    if not path.exists():
        return
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = csv.reader(file)
            header: list[str] = next(rows, [])
            if missing := [name for name in columns if name not in header]:
                raise ResultError(f"{path}:1: no column named {missing[0]}; {REMEDY}")
            pick = itemgetter(*map(header.index, columns))
            for row in filter(None, rows):
                take(*pick(row))
    except OSError as error:
        raise ResultError(f"{path}: {error.strerror}; {REMEDY}") from error
    except UnicodeDecodeError as error:
        raise ResultError(f"{path}: not UTF-8; {REMEDY}") from error
    except IndexError as error:
        raise ResultError(f"{path}:{rows.line_num}: too few cells; {REMEDY}") from error
    except (ValueError, csv.Error) as error:
        raise ResultError(f"{path}:{rows.line_num}: {error}; {REMEDY}") from error
