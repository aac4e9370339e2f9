"""Hands the points of a sweep to a Dask cluster, for `brokersim sweep --scheduler`.

sim/cli/dask.cpp gives the job as JSON on standard input, and stores each line `INDEX ENTRY` that
this prints. Dask does the scheduling, and runs a lost worker's points again.
"""

import json
import logging
import shutil
import subprocess
import sys
import warnings
from concurrent.futures import CancelledError
from io import BytesIO
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from distributed import Client, KilledWorker, as_completed

from brokersim import entry

# Enough to keep a large cluster busy, without a future in memory for every point.
MOST_UNDER_WAY = 2000
MOST_BYTES_UNDER_WAY = 256 << 20


def run_point(archive: bytes, settings: "dict[str, Any]", index: int) -> str:
    """Runs on a worker, which gets this function by value and has nothing else of ours."""
    program = shutil.which("brokersim") or shutil.which(settings["program"])
    if not program:
        raise RuntimeError("a worker has no brokersim on its PATH")
    with TemporaryDirectory(prefix="brokersim-") as scratch:
        ZipFile(BytesIO(archive)).extractall(scratch)
        # In as many shards as there are points, each has one.
        shard = f"--shard={index + 1}/{settings['grid_size']}"
        jobs = f"--jobs={settings['threads']}"
        command = [program, "sweep", "scenario.yaml", shard, jobs, "--no-plots", "-o", "out"]
        done = subprocess.run(command, cwd=scratch, capture_output=True, check=False)
        label, point = Path(scratch, "out/sweep.json"), Path(scratch, f"out/points/{index}.json")
        if label.exists() and json.loads(label.read_bytes())["build"] != settings["build"]:
            raise RuntimeError(f"{program} on a worker is another build; copy this one there")
        if not point.exists():
            complaint = done.stderr.decode(errors="replace").strip()
            raise RuntimeError(f"status {done.returncode} on a worker: {complaint}")
        return point.read_text(encoding="utf-8")


def connect(address: str) -> Any:
    try:
        return Client(address, set_as_default=False)
    except ValueError as error:
        raise entry.BadInputError(
            f"--scheduler {address}: {error}; write it like tcp://127.0.0.1:8786"
        ) from error
    except OSError as error:
        raise entry.ScriptError(f"no Dask scheduler answers at {address}: {error}") from error


def say(line: str) -> None:
    sys.stdout.buffer.write(f"{line}\n".encode())
    sys.stdout.buffer.flush()


def pack(job: "dict[str, Any]") -> bytes:
    """Each task carries the files. As data that tasks share they could be lost with a worker, and
    then Dask 2022.12 never finishes the tasks that it has queued."""
    archive = BytesIO()
    with ZipFile(archive, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as files:
        files.writestr("scenario.yaml", job["scenario"])
        for name, source in job["attachments"].items():
            files.write(source, name)
    return archive.getvalue()


def run_points(client: Any, job: "dict[str, Any]", archive: bytes) -> None:
    settings = {key: job[key] for key in ("program", "build", "grid_size", "threads")}

    waiting, indices, under_way = iter(job["points"]), {}, as_completed(loop=client.loop)

    def submit(count: int) -> None:
        for index in islice(waiting, count):
            future = client.submit(run_point, archive, settings, index, pure=False)
            indices[future.key] = index
            under_way.add(future)

    threads = sum(client.nthreads().values())
    submit(max(1, 2 * threads, min(MOST_UNDER_WAY, MOST_BYTES_UNDER_WAY // len(archive))))
    for future in under_way:
        index = indices.pop(future.key)
        try:
            say(f"{index} {future.result()}")
        except (RuntimeError, KilledWorker) as error:
            raise entry.ScriptError(f"point {index + 1} of the sweep failed: {error}") from error
        future.release()
        submit(1)


def main() -> None:
    entry.end_with_parent()
    job = json.load(sys.stdin.buffer)
    archive = pack(job)
    logging.getLogger("distributed").setLevel(logging.ERROR)
    warnings.filterwarnings("ignore", "Large object|Sending large graph")  # the files
    with connect(job["scheduler"]) as client:
        if not client.nthreads():
            say("The Dask cluster has no workers yet; waiting for one.")
        try:
            run_points(client, job, archive)
        except (CancelledError, OSError) as error:
            raise entry.ScriptError(
                f"lost the Dask scheduler ({error!r}); with -o, --resume does the rest"
            ) from error


if __name__ == "__main__":
    entry.run(main)
