"""Runs brokersim as a user does. CTest names the program in the environment."""

import json
import os
import subprocess
import sys
from pathlib import Path

PROGRAM = os.environ["BROKERSIM"]
ENVIRONMENT = {**os.environ, "BROKERSIM_PYTHON": sys.executable}


def run_program(*arguments, status=0, program=PROGRAM, **options):
    """With a `status` of None, any is accepted. The options are those of subprocess.run."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 300, **options}
    done = subprocess.run([program, *map(str, arguments)], text=True, **options)
    assert status in (None, done.returncode), f"{done.stdout}{done.stderr}"
    return done


def brokersim(*arguments, status=0, program=PROGRAM, **environment):
    """It draws plots with the Python that runs the tests."""
    return run_program(*arguments, status=status, program=program, env=ENVIRONMENT | environment)


def summary(*arguments, status=0):
    return json.loads(brokersim(*arguments, "--json", status=status).stdout)


def refusal(*arguments, **options):
    done = brokersim(*arguments, status=2, **options)
    assert done.stdout == ""
    return done.stderr


def value(run, metric):
    return run["metrics"][metric]["value"]


def warnings(run, code):
    return [warning["message"] for warning in run["warnings"] if warning["code"] == code]


def write_scenario(folder, producer, consumers, **top):
    """One producer `p` and one queue `q`; `consumers` are the settings of `c`, or of several."""
    if not all(isinstance(settings, dict) for settings in consumers.values()) or not consumers:
        consumers = {"c": consumers}
    scenario = {
        "queues": {"q": {}},
        "producers": {"p": {"routing_key": "q", **producer}},
        "consumers": {name: {"queue": "q", **settings} for name, settings in consumers.items()},
        **top,
    }
    path = folder / "test.yaml"
    path.write_text(json.dumps(scenario))
    return path


def another_build(folder):
    """A program that runs as this one does, from a file that differs."""
    folder.mkdir()
    path = folder / "brokersim"
    path.write_bytes(Path(PROGRAM).read_bytes() + b"\0")
    path.chmod(0o755)
    return path
