"""Fills the templates in. Jinja2 escapes every value, so users' text stays text."""

import base64
import hashlib
import os
import shlex
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from brokersim.drawing.units import format_instant
from brokersim.report import contents, playback
from brokersim.results.answer import answer_of
from brokersim.results.summary import Summary

MOST_RUNS_WITH_PARTS = 6
MOST_FATE_BARS = 40
MOST_SCENARIO_CHARACTERS = 200_000


def render(template: str, summary: Summary, **values: Any) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template(template).render(
        summary=summary,
        answer=answer_of(summary),
        warnings=contents.warnings(summary),
        comparison=contents.comparison(summary),
        most_rows=contents.MOST_ROWS,
        **values,
    )


def notebook_view(summary: Summary) -> str:
    return render("notebook.html.j2", summary)


def text_of(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""


def picture(folder: Path, summary: Summary) -> dict[str, Any]:
    """The page's script and styles, which a build without Node.js lacks, and what they play."""
    installed = Path(__file__).resolve().parents[3] / "page"
    page = Path(os.environ.get("BROKERSIM_PAGE") or installed)
    script = text_of(page / "report.js")
    stored = script and playback.stored_playback(folder)
    return {
        "styles": text_of(page / "report.css"),
        "script": script,
        "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "playback": stored or (script and playback.rebuilt_playback(folder, summary)),
        "is_rebuilt": not stored,
    }


def write_report(
    summary: Summary, plots: list[Path], folder: Path, draft: Path | None = None
) -> None:
    """Into `draft`, or else into the folder itself."""
    counted = summary.runs[:MOST_FATE_BARS]
    detailed = [run for run in summary.runs if run.parameters == summary.best and summary.best][:1]
    detailed = detailed or summary.runs[: 1 if summary.axes else MOST_RUNS_WITH_PARTS]
    command = ["brokersim", summary.command, "scenario.yaml", *summary.options, "-o", "results"]
    scenario = text_of(folder / "scenario.yaml")
    html = render(
        "report.html.j2",
        summary,
        duration=format_instant(summary.runs[0].duration_s),
        warmup=format_instant(summary.runs[0].warmup_s) if summary.runs[0].warmup_s else "",
        verdict=contents.verdict(summary),
        picture=picture(folder, summary),
        theory=contents.beside_theory(summary),
        expectations=contents.expectations(summary),
        parts=[(run.name, contents.parts(run)) for run in detailed if run.metrics],
        fates=contents.fates(counted),
        fate_names=contents.FATES,
        fate_bars=[(run.name, contents.fate_shares(run)) for run in counted],
        plots={plot.stem: base64.b64encode(plot.read_bytes()).decode() for plot in plots},
        command=shlex.join(command),
        scenario=scenario if len(scenario) <= MOST_SCENARIO_CHARACTERS else "",
        inputs=sorted(f"inputs/{path.name}" for path in folder.glob("inputs/*")),
    )
    ((draft or folder) / "report.html").write_text(html, encoding="utf-8", errors="replace")
