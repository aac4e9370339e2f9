"""`run`, `compare`, `sweep` and `tune`. Their keywords are the options of those commands."""

import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from brokersim import yaml_text
from brokersim.errors import BadInputError
from brokersim.program import Folder, Scenario, options, started
from brokersim.result import Result

Settings = Mapping[str, Any]
# Each path with its values, which may be text such as "1..16"; or one option's text, "PATH=1..16".
Axes = Mapping[str, Iterable[Any]] | str


def axis_options(name: str, axes: Axes | None) -> list[str]:
    if isinstance(axes, str):
        return [f"--{name}={axes}"]
    if not isinstance(axes, Mapping | None):
        raise BadInputError(
            f"{name}: expected a dict; write it like {{'consumers.workers.count': [1, 2, 4]}}"
        )
    return [
        f"--{name}={path}={values_text(values, f'{name}[{path!r}]')}"
        for path, values in (axes or {}).items()
    ]


def values_text(values: Any, place: str) -> str:
    if isinstance(values, str):
        return values
    if isinstance(values, range) and values and values.step > 0:
        return f"{values.start}..{values[-1]}:{values.step}"
    items = yaml_text.items_of(values) if yaml_text.is_list(values) else []
    if not items:
        raise BadInputError(f"{place}: expected a list of values; write it like [1, 2, 4]")
    return ",".join(yaml_text.one_line(item, place) for item in items)


def share_text(share: float | str | None) -> str | None:
    return None if share is None else yaml_text.scalar(share, "precision")


def simulate_into(folder: Path, arguments: list[str], scenario: Scenario, plots: bool) -> None:
    own = options(output=folder, json=True, no_plots=not plots)
    with started([*arguments, *own], scenario) as command:
        printed, status = command.output.read(), command.process.wait()
        summary = folder / "summary.json"
        # A sweep in which some points hit a limit ends with 3, and still has results.
        if status not in (0, 1, 3) or not summary.is_file() or summary.read_bytes() != printed:
            raise command.failure()
        if plots and not (folder / "report.html").exists():
            warnings.warn(command.complaint(), stacklevel=4)


def simulate(
    arguments: list[str], scenario: Scenario, output: Folder | None, plots: bool
) -> Result:
    """Without `output`, the results outlive their folder in memory."""
    if output is not None:
        simulate_into(Path(output), arguments, scenario, plots)
        return Result(Path(output))
    with TemporaryDirectory(prefix="brokersim-") as scratch:
        simulate_into(Path(scratch), arguments, scenario, plots=False)
        return Result(Path(scratch), is_kept=False)


def run(
    scenario: Scenario,
    *,
    set: Settings | None = None,
    seed: int | None = None,
    replications: int | None = None,
    precision: float | str | None = None,
    max_replications: int | None = None,
    jobs: int | None = None,
    output: Folder | None = None,
    plots: bool = True,
) -> Result:
    """Runs a scenario, which is a path or a dict, as it is written.

    `set` overrides values by their paths. `output` names a result folder to write, with plots and
    a report unless `plots` is false. A failed expectation raises nothing: see `Result.passed`.
    """
    shared = options(set=set, seed=seed, replications=replications, jobs=jobs)
    own = options(precision=share_text(precision), max_replications=max_replications)
    return simulate(["run", *shared, *own], scenario, output, plots)


def compare(
    scenario: Scenario,
    vary: Axes | None = None,
    *,
    set: Settings | None = None,
    seed: int | None = None,
    replications: int | None = None,
    precision: float | str | None = None,
    max_replications: int | None = None,
    jobs: int | None = None,
    output: Folder | None = None,
    plots: bool = True,
) -> Result:
    """Runs every combination of `vary`, or else the scenario's variants, on the same messages.

    The other keywords are those of `run`.
    """
    shared = options(set=set, seed=seed, replications=replications, jobs=jobs)
    own = options(precision=share_text(precision), max_replications=max_replications)
    arguments = ["compare", *shared, *own, *axis_options("vary", vary)]
    return simulate(arguments, scenario, output, plots)


def sweep(
    scenario: Scenario,
    vary: Axes | None = None,
    *,
    set: Settings | None = None,
    seed: int | None = None,
    replications: int | None = None,
    jobs: int | None = None,
    output: Folder | None = None,
    plots: bool = True,
    resume: bool = False,
    scheduler: str | None = None,
) -> Result:
    """Runs every combination of `vary`, or else the scenario's own sweep, and keeps summaries.

    `resume` runs only the points that `output` lacks, and `scheduler` is a Dask cluster's address.
    The other keywords are those of `run`.
    """
    if resume and output is None:
        raise BadInputError("resume needs output, the folder of the sweep to finish")
    shared = options(set=set, seed=seed, replications=replications, jobs=jobs)
    own = options(resume=resume, scheduler=scheduler)
    return simulate(["sweep", *shared, *own, *axis_options("vary", vary)], scenario, output, plots)


def tune(
    scenario: Scenario,
    *,
    minimize: Axes | None = None,
    maximize: Axes | None = None,
    bisect: bool = False,
    set: Settings | None = None,
    seed: int | None = None,
    replications: int | None = None,
    jobs: int | None = None,
    output: Folder | None = None,
    plots: bool = True,
) -> Result:
    """Finds the least or the greatest value at which every expectation holds: `Result.best`.

    `minimize` or `maximize` has one path, with its values from the least to the greatest.
    The other keywords are those of `run`.
    """
    goal = [*axis_options("minimize", minimize), *axis_options("maximize", maximize)]
    if len(goal) != 1:
        raise BadInputError(
            "tune needs one path, in minimize or in maximize; "
            "write it like minimize={'consumers.workers.count': range(1, 33)}"
        )
    shared = options(set=set, seed=seed, replications=replications, jobs=jobs)
    own = options(bisect=bisect)
    return simulate(["tune", *shared, *own, *goal], scenario, output, plots)
