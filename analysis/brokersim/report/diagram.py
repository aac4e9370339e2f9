"""Lays a run's topology out in columns: producers, exchanges, queues and consumers."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from statistics import fmean

from brokersim.drawing.text import fitted
from brokersim.drawing.units import format_count, format_metric
from brokersim.results.summary import Run
from brokersim.results.tables import Link

# Each kind, with the count that says how many messages pass through one.
KINDS = {
    "producers": "published",
    "exchanges": "routed",
    "queues": "enqueued",
    "consumers": "completed",
    "shovels": "forwarded",
    "federation": "forwarded",
}
# Shovels and federation links take from queues, as consumers do.
COLUMNS = (["producers"], ["exchanges"], ["queues"], ["consumers", "shovels", "federation"])
DETOURS = {"dead-letter", "retry", "give-up", "alternate"}
MOST_IN_COLUMN = 10
WIDTH, MARGIN, TOP = 1000, 30, 34
BOX_WIDTH, BOX_HEIGHT, ROW = 176, 58, 76
LANE, NAME_SIZE = 9, 13


@dataclass
class Box:
    kind: str
    name: str
    title: str
    details: list[str]
    rate: float
    is_flagged: bool = False
    x: float = 0
    y: float = 0


@dataclass
class Arrow:
    path: str
    width: float
    title: str
    is_detour: bool


@dataclass
class Diagram:
    width: float = WIDTH
    height: float = 0
    headings: list[tuple[float, str]] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    arrows: list[Arrow] = field(default_factory=list)


def ids_of(run: Run, kind: str) -> list[str]:
    start, end = f"{kind}.", f".{KINDS[kind]}"
    return [
        name[len(start) : -len(end)]
        for name in run.metrics
        if name.startswith(start) and name.endswith(end)
    ]


def rate_of(run: Run, metric: str) -> float:
    count = run.metric(metric).value
    return 0 if math.isnan(count) else count / (run.duration_s - run.warmup_s)


def box_for(run: Run, kind: str, own_id: str) -> Box:
    path = f"{kind}.{own_id}"

    def shown(name: str) -> str:
        return format_metric(name, run.metric(f"{path}.{name}").value)

    rate = rate_of(run, f"{path}.{KINDS[kind]}")
    details = [f"{format_count(rate)}/s {KINDS[kind]}"]
    if f"{path}.retained.mean" in run.metrics:
        details.append(f"{shown('retained.mean')} retained")
    elif kind == "queues":
        details.append(f"{shown('ready.mean')} ready, {shown('unacked.mean')} unacked")
    elif kind == "consumers":
        details.append(f"{shown('instances.mean')} running, {shown('busy_share')} busy")
    elif kind in ("shovels", "federation"):
        details.append(f"{shown('held.mean')} held, {shown('down_s')} down")
    elif kind == "exchanges" and run.metric(f"{path}.unroutable").value > 0:
        details.append(f"{shown('unroutable')} unroutable")
    is_flagged = any(warning.subject == path for warning in run.warnings)
    return Box(kind, own_id, path, details, rate, is_flagged)


def column_of(run: Run, kind: str) -> dict[str, Box]:
    """By path. Past the most that fit, the quietest share one box."""
    boxes = {f"{kind}.{own_id}": box_for(run, kind, own_id) for own_id in ids_of(run, kind)}
    if len(boxes) <= MOST_IN_COLUMN:
        return boxes
    ranked = sorted(boxes, key=lambda path: (not boxes[path].is_flagged, -boxes[path].rate))
    rest = ranked[MOST_IN_COLUMN - 1 :]
    rate, name = sum(boxes[path].rate for path in rest), f"{len(rest):,} more {kind}"
    details = [f"{format_count(rate)}/s {KINDS[kind]} in all"]
    shared = Box("rest", name, name, details, rate, any(boxes[path].is_flagged for path in rest))
    return boxes | dict.fromkeys(rest, shared)


def flow_of(run: Run, link: Link, ins: dict[str, int], outs: dict[tuple[str, bool], int]) -> float:
    """Messages a second. Counts are kept by part, so NaN where other links share both ends."""
    is_dead_letter = link.kind == "dead-letter"
    if outs[link.source, is_dead_letter] == 1:
        kind = link.source.partition(".")[0]
        if kind in ("producers", "shovels", "federation"):
            return rate_of(run, f"{link.source}.{KINDS[kind]}")
        if link.source.startswith("queues."):
            return rate_of(
                run, f"{link.source}.{'dead_lettered' if is_dead_letter else 'delivered'}"
            )
    if ins[link.target] == 1 and not link.target.startswith("exchanges."):
        return rate_of(run, f"{link.target}.{KINDS[link.target.partition('.')[0]]}")
    return math.nan


def flows_of(run: Run, links: list[Link]) -> dict[Link, float]:
    distinct = list({(link.source, link.target, link.kind): link for link in links}.values())
    ins: dict[str, int] = defaultdict(int)
    outs: dict[tuple[str, bool], int] = defaultdict(int)
    for link in distinct:
        ins[link.target] += 1
        outs[link.source, link.kind == "dead-letter"] += 1
    return {link: flow_of(run, link, ins, outs) for link in distinct}


def place(columns: list[dict[str, Box]], links: list[Link]) -> Diagram:
    """A box goes near those that lead to it, which spares most crossings."""
    diagram = Diagram()
    distinct = [list({id(box): box for box in column.values()}.values()) for column in columns]
    rows = max(map(len, distinct))
    step = (WIDTH - 2 * MARGIN - BOX_WIDTH) / max(1, len(columns) - 1)
    placed: dict[str, Box] = {}
    for index, (column, boxes) in enumerate(zip(columns, distinct, strict=True)):
        sources = defaultdict(list)
        for link in links:
            if link.source in placed and link.target in column:
                sources[id(column[link.target])].append(placed[link.source].y)
        boxes.sort(key=lambda box: (box.kind == "rest", fmean(sources.get(id(box), [math.inf]))))
        for row, box in enumerate(boxes):
            box.x, box.y = MARGIN + index * step, TOP + ROW * (row + (rows - len(boxes)) / 2)
            box.name = fitted(box.name, BOX_WIDTH - 18, NAME_SIZE)
        kinds = dict.fromkeys(path.partition(".")[0] for path in column)
        diagram.headings.append((boxes[0].x, ", ".join(kinds)))
        diagram.boxes += boxes
        placed |= column
    diagram.height = TOP + ROW * rows
    return diagram


def route(source: Box, target: Box, diagram: Diagram) -> str:
    """A curve to the next column, or else a way round in a lane of its own below the boxes."""
    x1, y1 = source.x + BOX_WIDTH, source.y + BOX_HEIGHT / 2
    x2, y2 = target.x - 2, target.y + BOX_HEIGHT / 2
    if x2 > x1 and not any(
        source.x < box.x < target.x and crosses(box, y1, y2) for box in diagram.boxes
    ):
        middle = (x1 + x2) / 2
        return f"M{x1:.0f} {y1:.0f}C{middle:.0f} {y1:.0f} {middle:.0f} {y2:.0f} {x2:.0f} {y2:.0f}"
    diagram.height += LANE
    aside = 14 + diagram.height // LANE % 4 * 4
    lane, drop = diagram.height - LANE, BOX_HEIGHT / 4
    down = f"M{x1:.0f} {y1 + drop:.0f}h{aside:.0f}V{lane:.0f}"
    return f"{down}H{x2 - aside:.0f}V{y2 + drop:.0f}H{x2:.0f}"


def crosses(box: Box, y1: float, y2: float) -> bool:
    return box.y < max(y1, y2) and min(y1, y2) < box.y + BOX_HEIGHT


def lay_out(run: Run, links: list[Link]) -> Diagram | None:
    columns = [
        {path: box for kind in kinds for path, box in column_of(run, kind).items()}
        for kinds in COLUMNS
    ]
    columns = [column for column in columns if column]
    if not columns:
        return None
    boxes = {path: box for column in columns for path, box in column.items()}
    links = [link for link in links if link.source in boxes and link.target in boxes]
    diagram = place(columns, links)

    bundles: dict[tuple[int, int, str], list[tuple[Link, float]]] = defaultdict(list)
    for link, flow in flows_of(run, links).items():
        bundles[id(boxes[link.source]), id(boxes[link.target]), link.kind].append((link, flow))
    greatest = max(box.rate for box in diagram.boxes) or 1
    for bundle in bundles.values():
        link, flow = bundle[0][0], sum(flow for _, flow in bundle)
        source, target = boxes[link.source], boxes[link.target]
        title = f"{source.title} to {target.title}: {link.kind}"
        title += f" {link.routing_key}" if link.routing_key and len(bundle) == 1 else ""
        title += "" if math.isnan(flow) else f", {format_count(flow)}/s"
        width = 1.2 + (0 if math.isnan(flow) else 4 * min(1, flow / greatest))
        path = route(source, target, diagram)
        diagram.arrows.append(Arrow(path, round(width, 1), title, link.kind in DETOURS))
    return diagram
