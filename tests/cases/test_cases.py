"""Runs every scenario in the folders beside this file. Its first comment says what is right.

A new file or folder needs no change here, unless it is judged in a way of its own.
"""

import json
import re
from pathlib import Path

import pytest
from program import run_program

HERE = Path(__file__).parent
# `forms` holds topologies, and `live` needs a broker, so tests/live plays it.
JUDGED_OTHERWISE = {"forms", "live", "tables", "warnings"}


def brokersim(*arguments):
    return run_program(*arguments, status=None)


def cases(pattern, but=()):
    files = [file for file in sorted(HERE.glob(pattern)) if file.parent.name not in but]
    return pytest.mark.parametrize("file", files, ids=[str(f.relative_to(HERE)) for f in files])


def warnings_of(file):
    done = brokersim("run", file, "--json")
    assert done.returncode == 0, done.stderr
    return [warning for run in json.loads(done.stdout)["runs"] for warning in run["warnings"]]


@cases("*/*.yaml", but=JUDGED_OTHERWISE)
def test_every_expectation_holds(file):
    assert re.search(r"^expect:", file.read_text(), re.MULTILINE), "the case expects nothing"
    done = brokersim("run", file)
    assert done.returncode == 0, done.stdout + done.stderr


@cases("warnings/*.yaml")
def test_the_warning_that_the_first_line_names_is_given(file):
    first_line = file.read_text().splitlines()[0]
    codes = {warning["code"] for warning in warnings_of(file)}
    assert codes & set(re.findall(r"[a-z-]+", first_line))


@cases("tables/*.yaml")
def test_a_warning_names_the_table(file):
    table = file.with_suffix(".csv").name
    assert any(table in warning["message"] for warning in warnings_of(file))
