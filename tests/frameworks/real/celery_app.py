"""A Celery application. A worker imports it; run as a program, it sends the tasks on its input."""

import json
import os
import sys
import time
from pathlib import Path
from typing import Any

from celery import Celery, signals

CASE = json.loads(os.environ["CASE"])
RETRY = CASE["settings"].pop("retry_kwargs", None)
TASK_OPTIONS = {"autoretry_for": (RuntimeError,), "retry_kwargs": RETRY} if RETRY else {}

app = Celery(broker=CASE["url"])
app.conf.update(CASE["settings"])


def note(event: str, message: str) -> None:
    with Path(CASE["log"]).open("a") as log:
        line = {"event": event, "message": message, "time_s": time.time(), "worker": os.getpgrp()}
        log.write(json.dumps(line) + "\n")


@signals.worker_ready.connect
def ready(**_: Any) -> None:
    note("ready", "")


@app.task(name="work", bind=True, **TASK_OPTIONS)
def work(self: Any, message: str, seconds: float, failures: int) -> None:
    note("handling", message)
    time.sleep(seconds)
    if self.request.retries < failures:
        note("failed", message)
        raise RuntimeError("as the trace asks")
    note("completed", message)


if __name__ == "__main__":
    with app.producer_or_acquire() as producer:
        producer.connection.connect()
        note("ready", "")
        for task in json.load(sys.stdin):
            time.sleep(max(0, task["time_s"] - time.time()))
            arguments = (task["message"], task["work_s"], task["failures"])
            work.apply_async(arguments, queue=task["queue"], producer=producer)
