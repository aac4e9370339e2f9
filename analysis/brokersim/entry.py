"""How a script ends. sim/cli/python.cpp reads the exit status.

A Python that is too old or lacks a package fails with a status of its own, and the next one is
tried; so this file and the scripts keep to syntax that old ones know.
"""

import ctypes
import importlib
import os
import signal
import sys
import traceback
from collections.abc import Callable
from typing import NoReturn

OLDEST_PYTHON = (3, 10)
BAD_INPUT = 65
FAILED = 70
PR_SET_PDEATHSIG = 1

if sys.version_info < OLDEST_PYTHON:
    sys.exit("this Python is too old")


class BadInputError(Exception):
    """The text names the cause and the remedy."""


class ScriptError(Exception):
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


def run(work: "Callable[[], None]") -> NoReturn:
    try:
        work()
    except (BadInputError, ScriptError) as error:
        print(error, file=sys.stderr)
        sys.exit(BAD_INPUT if isinstance(error, BadInputError) else FAILED)
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        sys.exit(FAILED)
    except Exception:
        traceback.print_exc()
        sys.exit(FAILED)
    sys.exit(0)
