"""How a script ends. sim/cli/python.cpp reads the exit status.

A Python that is too old or lacks a package fails with a status of its own, and the next one is
tried.
"""

import ctypes
import importlib
import logging
import os
import signal
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NoReturn

from brokersim.errors import BadInputError, BrokersimError

__all__ = ["BadInputError", "ScriptError", "draft_for", "end_with_parent", "prepare_to_draw", "run"]

BAD_INPUT = 65
FAILED = 70
PR_SET_PDEATHSIG = 1


class ScriptError(BrokersimError):
    """The input is sound, but the work cannot be done. The text says why."""


def end_with_parent() -> None:
    """Has Linux kill this process when the one that started it ends."""
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, int(signal.SIGKILL))


def prepare_to_draw() -> None:
    """Must come before matplotlib is imported. If that is missing, the error names it."""
    end_with_parent()
    # The user's choice of a window system has no bearing on files.
    os.environ["MPLBACKEND"] = "agg"
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    importlib.import_module("matplotlib")
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)


@contextmanager
def draft_for(folder: Path, given: str | None = None) -> Iterator[Path]:
    """Where to write files for that folder. The program publishes a draft that it has given.

    Otherwise the files take their places here, once all are whole.
    """
    try:
        if given:
            yield Path(given)
            return
        with TemporaryDirectory(prefix=".brokersim-draft", dir=folder) as draft:
            yield Path(draft)
            for file in [path for path in Path(draft).rglob("*") if path.is_file()]:
                place = folder / file.relative_to(draft)
                place.parent.mkdir(exist_ok=True)
                file.replace(place)
    except OSError as error:
        raise ScriptError(f"cannot write in {folder}: {error.strerror}") from error


def run(work: Callable[[], None]) -> NoReturn:
    try:
        work()
    except BrokersimError as error:
        print(error, file=sys.stderr)
        sys.exit(BAD_INPUT if isinstance(error, BadInputError) else FAILED)
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        sys.exit(FAILED)
    except Exception:
        traceback.print_exc()
        sys.exit(FAILED)
    sys.exit(0)
