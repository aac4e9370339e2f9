"""Finds the program, gives it a scenario, and turns its exit status into an exception."""

import errno
import os
import re
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from brokersim import yaml_text
from brokersim.entry import end_with_parent
from brokersim.errors import BadInputError, BrokersimError

Folder = str | os.PathLike[str]
Scenario = Folder | Mapping[str, Any]

BAD_INPUT = 2
FLAGS = {"bisect", "json", "no_plots", "resume"}
SECONDS_TO_STOP = 10


def find_program() -> str:
    """The one that was installed or built with this package, unless $BROKERSIM names another."""
    nearest_first = (
        str(folder / place)
        for folder in Path(__file__).resolve().parents
        for place in ("bin/brokersim", "build/release/brokersim")
    )
    chosen = os.environ.get("BROKERSIM")
    for candidate in [chosen] if chosen else [*nearest_first, "brokersim"]:
        if program := shutil.which(candidate):
            return program
    raise BrokersimError(
        f"found no program {chosen or 'brokersim'}; install it, or name it in $BROKERSIM"
    )


def options(**values: Any) -> list[str]:
    """Leaves out those that are None. `set` is a dict, and any other is one value."""
    settings = values.pop("set", None) or {}
    if not isinstance(settings, Mapping):
        raise BadInputError("set: expected a dict; write it like {'consumers.workers.count': 8}")
    words = [
        f"--set={path}={yaml_text.one_line(value, f'set[{path!r}]')}"
        for path, value in settings.items()
    ]
    for name, value in values.items():
        option = f"--{name.replace('_', '-')}"
        if name in FLAGS:
            words += [option] if value else []
        elif value is not None:
            words.append(f"{option}={value}")
    return words


class Command:
    """The program at work. Its standard output is a pipe."""

    def __init__(
        self, process: subprocess.Popen[bytes], errors: IO[bytes], places: list[str]
    ) -> None:
        assert process.stdout is not None
        self.process, self.output = process, process.stdout
        self._errors, self._places = errors, places

    def complaint(self) -> str:
        """Its standard error. The lines of a scenario that was a dict are named by their keys."""
        self._errors.seek(0)
        text = self._errors.read().decode(errors="replace").strip()
        places = dict(enumerate(self._places, 1))
        return re.sub(
            r"\bstdin:(\d+)(?::\d+)?", lambda line: places.get(int(line[1]), line[0]), text
        )

    def failure(self) -> BrokersimError:
        status = self.process.wait()
        if status < 0:
            return BrokersimError(f"brokersim was ended by signal {-status}")
        kind = BadInputError if status == BAD_INPUT else BrokersimError
        return kind(self.complaint().removeprefix("brokersim: ") or "brokersim has stopped")


def spawn(arguments: list[str], text: IO[bytes], errors: IO[bytes]) -> subprocess.Popen[bytes]:
    # The plots are best drawn by the Python that this package was installed for.
    python = {"BROKERSIM_PYTHON": sys.executable} if find_spec("matplotlib") else {}
    # Linux ties the child's life to the thread that starts it, and other threads may end early.
    is_main = threading.current_thread() is threading.main_thread()
    try:
        return subprocess.Popen(
            [find_program(), *arguments],
            stdin=text,
            stdout=subprocess.PIPE,
            stderr=errors,
            env=python | dict(os.environ),
            start_new_session=True,  # Ctrl-C is for the caller to answer
            preexec_fn=end_with_parent if is_main else None,
        )
    except ValueError as error:
        raise BadInputError(f"an argument is no text for a command: {error}") from error
    except OSError as error:
        if error.errno == errno.E2BIG:
            remedy = "use a range, or put them in the scenario"
            raise BadInputError(f"too many values for a command line; {remedy}") from error
        raise BrokersimError(f"cannot start brokersim: {error}") from error


@contextmanager
def started(arguments: list[str], scenario: Scenario | None) -> Iterator[Command]:
    """However the block ends, the program has ended too. Its two files never have a name."""
    lines: list[tuple[str, str]] = []
    if isinstance(scenario, Mapping):
        # A mistake in the whole is reported at the first line.
        (name, _), *rest = yaml_text.lines({"name": "scenario", **scenario}, "scenario")
        lines, arguments = [(name, "scenario"), *rest], [*arguments, "-"]
    elif isinstance(scenario, str | os.PathLike):
        arguments = [*arguments, "--", os.fspath(scenario)]
    elif scenario is not None or arguments[0] != "serve":
        raise BadInputError(f"a scenario is a path or a dict, not {scenario!r:.60}")

    with TemporaryFile() as text, TemporaryFile("a+b") as errors:
        text.write("".join(f"{line}\n" for line, _ in lines).encode(errors="surrogatepass"))
        text.seek(0)
        with spawn(arguments, text, errors) as process:
            try:
                yield Command(process, errors, [place for _, place in lines])
            finally:
                # The program puts this off while it moves results into place.
                process.terminate()
                with suppress(subprocess.TimeoutExpired):
                    process.wait(SECONDS_TO_STOP)
                process.kill()
                process.wait()
