"""Reads the files of a result folder."""

import csv
import errno
import io
import json
import math
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path
from typing import IO, Any

from brokersim.errors import BadInputError

REMEDY = "write the folder again with -o"


class ResultError(BadInputError):
    """A result file is missing or unsound. The text names the file, the cause and the remedy."""


@dataclass(frozen=True)
class Copy:
    """A folder or a file of it, in memory. It reads as its path did when it was made."""

    path: Path
    contents: dict[Path, bytes]

    @staticmethod
    def of(folder: Path, names: Sequence[str]) -> "Copy":
        paths = (folder / name for name in names)
        try:
            return Copy(folder, {path: path.read_bytes() for path in paths if path.exists()})
        except OSError as error:
            raise ResultError(f"{error.filename}: {error.strerror}; {REMEDY}") from error

    def __truediv__(self, name: str) -> "Copy":
        return Copy(self.path / name, self.contents)

    def __str__(self) -> str:
        return str(self.path)

    def exists(self) -> bool:
        return self.path in self.contents

    def open(self, _mode: str) -> IO[bytes]:
        if not self.exists():
            raise OSError(errno.ENOENT, os.strerror(errno.ENOENT))
        return io.BytesIO(self.contents[self.path])


Source = Path | Copy


def number(cell: Any) -> float:
    """What could not be computed becomes NaN, which matplotlib leaves undrawn."""
    value = math.nan if cell is None or cell == "" else float(cell)
    return value if math.isfinite(value) else math.nan


def text(cell: str) -> str:
    """Takes off the quote that keeps a spreadsheet from seeing a formula."""
    return cell.removeprefix("'")


def read_json(path: Source) -> Any:
    try:
        with path.open("rb") as file:
            return json.load(file)
    except OSError as error:
        raise ResultError(f"{path}: {error.strerror}; name a folder that -o wrote") from error
    except ValueError as error:
        raise ResultError(f"{path}: not JSON: {error}; {REMEDY}") from error


def read_rows(path: Source, columns: Sequence[str], take: Callable[..., None]) -> None:
    """Calls `take` with those cells of each row. An absent file has no rows."""
    if not path.exists():
        return
    try:
        with io.TextIOWrapper(path.open("rb"), encoding="utf-8-sig", newline="") as file:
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
