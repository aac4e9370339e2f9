"""Fills the template in. Jinja2 escapes every value, so users' text stays text."""

import base64
import shlex
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from brokersim.drawing.units import format_instant
from brokersim.report import contents, diagram
from brokersim.results.summary import Summary
from brokersim.results.tables import read_topology

MOST_DIAGRAMS = 6
MOST_FATE_BARS = 40
MOST_SCENARIO_CHARACTERS = 200_000


def range_of_answer(summary: Summary) -> str:
    if not summary.best_in_some:
        return ""
    if summary.best_in_some == summary.best_in_all:
        return " The answer is the same in every alternative."
    [some] = summary.best_in_some.values()
    [every] = summary.best_in_all.values() or ["no value tried"]
    return f" {some} holds in the most favourable alternative, and {every} in all of them."


def answer(summary: Summary) -> tuple[str, str]:
    """A sentence, and its tone."""
    end_of_claim = " at the best guess." if summary.has_ranges else "."
    if summary.best:
        [(path, value)] = summary.best.items()
        end = "least" if "--minimize" in summary.options else "greatest"
        claim = "every expectation holds, and holds again on fresh seeds"
        return f"{path}={value} is the {end} value at which {claim}{end_of_claim}", "good"
    if summary.command == "tune":
        return f"No value that was tried meets every expectation twice{end_of_claim}", "bad"
    checks = [one.holds for run in summary.runs for one in run.expectations]
    tone = "good" if all(run.passes for run in summary.runs) else "bad"
    if not checks:
        return "", tone
    if not summary.axes:
        return f"Expectations: {sum(checks)} of {len(checks)} hold{end_of_claim}", tone
    passing = [run.name for run in summary.runs if run.passes]
    first = f", first at {passing[0]}" if 0 < len(passing) < len(summary.runs) else ""
    return f"Expectations hold at {len(passing):,} of {len(summary.runs):,} points{first}.", tone


def scenario_text(folder: Path) -> str:
    path = folder / "scenario.yaml"
    text = path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""
    return text if len(text) <= MOST_SCENARIO_CHARACTERS else ""


def write_report(summary: Summary, plots: list[Path], folder: Path, draft: Path) -> None:
    links = read_topology(folder)
    mapped = [run for run in summary.runs if run.name in links] or summary.runs[:1]
    counted = summary.runs[:MOST_FATE_BARS]
    command = ["brokersim", summary.command, "scenario.yaml", *summary.options, "-o", "results"]

    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    html = environment.get_template("report.html.j2").render(
        summary=summary,
        duration=format_instant(summary.runs[0].duration_s),
        warmup=format_instant(summary.runs[0].warmup_s) if summary.runs[0].warmup_s else "",
        answer=answer(summary),
        range_of_answer=range_of_answer(summary),
        comparison=contents.comparison(summary),
        most_rows=contents.MOST_ROWS,
        theory=contents.beside_theory(summary),
        expectations=contents.expectations(summary),
        warnings=contents.warnings(summary),
        topologies=[
            (run.name, diagram.lay_out(run, links[run.name]), contents.parts(run))
            for run in mapped[:MOST_DIAGRAMS]
        ],
        box_size=(diagram.BOX_WIDTH, diagram.BOX_HEIGHT),
        fates=contents.fates(counted),
        fate_names=contents.FATES,
        fate_bars=[(run.name, contents.fate_shares(run)) for run in counted],
        plots={plot.stem: base64.b64encode(plot.read_bytes()).decode() for plot in plots},
        command=shlex.join(command),
        scenario=scenario_text(folder),
        inputs=sorted(f"inputs/{path.name}" for path in folder.glob("inputs/*")),
    )
    (draft / "report.html").write_text(html, encoding="utf-8", errors="replace")
