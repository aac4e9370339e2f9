"""What the report's picture plays. analysis/page/src/api/types.ts describes its form."""

import math
import re
from collections import Counter
from itertools import zip_longest
from pathlib import Path
from typing import Any

from brokersim.drawing.units import block_means
from brokersim.results.files import read_json
from brokersim.results.summary import SECTIONS, Run, Summary
from brokersim.results.tables import Event, Link, Results, read_curves, read_timeline, read_topology

FORMAT = 1
MOST_RUNS = 6
MOST_FRAMES = 120
MOST_INSTANCES = 4
MARK = re.compile(r"(?:(crash|stop|freeze|power_off)|\w+ alarm on) (.*)")
# By section: the picture's name for each level or rate, and the metric's.
FRAMES = {
    "producers": {"waiting": "waiting"},
    "queues": {"ready": "ready", "unacked": "unacked"},
    "consumers": {
        "count": "instances",
        "completed": "throughput",
        "buffered": "buffered",
        "lag": "lag",
    },
    "exchanges": {"delayed": "delayed"},
    "shovels": {"held": "held"},
    "federation": {"held": "held"},
    "nodes": {"memory_bytes": "memory_bytes", "connections": "connections"},
}


def section_of(path: str) -> str:
    return path.partition(".")[0]


class Rebuilt:
    """The playback of a run that has none: a sweep's point, or a run in an older folder.

    It follows the time series where there is one, and otherwise holds the run's mean.
    """

    def __init__(self, results: Results, run: Run) -> None:
        self._results, self._run = results, run
        self._times = results.over_time(run, "total.throughput").x or [run.duration_s]
        self._merged = math.ceil(len(self._times) / MOST_FRAMES)
        self._count = math.ceil(len(self._times) / self._merged)

    def playback(self, links: list[Link]) -> dict[str, Any]:
        run, frame_s = self._run, self._times[0] * self._merged
        paths = [f"{one}.{name}" for one, count in SECTIONS.items() for name in run.ids(one, count)]
        nodes = [f"nodes.{name}" for name in run.ids("nodes", "connections.mean")]
        keys: dict[Link, list[str]] = {}
        for link in links:
            keys.setdefault(link._replace(routing_key=""), []).append(link.routing_key)
        present = set(paths)
        keys = {link: own for link, own in keys.items() if present.issuperset(link[:2])}
        parts = {path: self._part_frames(path) for path in paths + nodes}
        held = [
            own.get(key, [])
            for path, own in parts.items()
            for key in ("lag", "waiting", "ready", "unacked")
            if not self._is_stream(path)
        ]
        return {
            "name": run.name,
            "topology": {
                "parts": [self._part(path) for path in paths],
                "edges": [
                    {
                        "from": source,
                        "to": target,
                        "kind": kind,
                        "keys": [{"key": key} for key in own if key],
                    }
                    for (source, target, kind, _), own in keys.items()
                ],
                "nodes": [{"id": path, "name": path.partition(".")[2]} for path in nodes],
                "knobs": [],
                "duration_s": run.duration_s,
                "warmup_s": run.warmup_s,
            },
            "frame_s": frame_s,
            "frames": self._count,
            "until_s": min(frame_s * self._count, run.duration_s),
            "edges": self._flows(list(keys)),
            "parts": parts,
            "totals": {
                "offered": self._frames("total.offered") or self._steady("total.generated"),
                "throughput": self._frames("total.throughput"),
                "backlog": [sum(frame) for frame in zip_longest(*held, fillvalue=0)],
                "p50_ms": self._frames("total.latency_ms.p50", unknown=None),
                "p99_ms": self._frames("total.latency_ms.p99", unknown=None),
            },
            "homes": {},
            "marks": [mark(one) for one in self._results.timeline if one.run == run.name],
        }

    def _is_stream(self, path: str) -> bool:
        return f"{path}.retained.max" in self._run.metrics

    def _part(self, path: str) -> dict[str, Any]:
        section, _, name = path.partition(".")
        part = {"id": path, "kind": section.removesuffix("s"), "name": name, "vhost": "/"}
        kind = {"type": "stream"} if self._is_stream(path) else {}
        return {**part, **kind, "settings": [], "knobs": []}

    def _part_frames(self, path: str) -> dict[str, list[Any]]:
        names = FRAMES[section_of(path)]
        frames = {key: self._frames(f"{path}.{name}") for key, name in names.items()}
        if section_of(path) == "consumers":
            share = self._run.metric(f"{path}.busy_share").value
            # The results do not say how many workers an instance has, so it stands for them.
            frames["workers"] = frames["count"]
            frames["busy"] = [rounded(share * count) for count in frames["count"] if share > 0]
            most = max(frames["count"], default=0)
            frames["instances"] = [
                instance_frames(frames, rank)
                for rank in range(min(math.ceil(most), MOST_INSTANCES))
            ]
        return frames

    def _frames(self, metric: str, unknown: float | None = 0) -> list[Any]:
        if curve := self._results.series.get((self._run.name, metric)):
            means = block_means(curve.value, self._merged)
            return [unknown if math.isnan(mean) else rounded(mean) for mean in means]
        mean = self._run.metrics.get(f"{metric}.mean", self._run.metric(metric)).value
        return [rounded(mean)] * self._count if mean > 0 else []

    def _steady(self, count: str) -> list[Any]:
        rate = self._run.metric(count).value / (self._run.duration_s - self._run.warmup_s)
        return [rounded(rate)] * self._count if rate > 0 else []

    def _source_of_all_offered(self) -> str | None:
        """The only producer, if it never had to wait: then it published what fell due."""
        paths = [f"producers.{name}" for name in self._run.ids("producers", "published")]
        is_prompt = len(paths) == 1 and not self._run.metric(f"{paths[0]}.waiting.max").value > 0
        return paths[0] if is_prompt else None

    def _flows(self, links: list[Link]) -> list[list[Any]]:
        """Counts are kept by part, so a link that shares both of its ends has no known rate."""
        offering = self._source_of_all_offered()
        ins = Counter(link.target for link in links)
        outs = Counter((link.source, link.kind == "dead-letter") for link in links)

        def flow(link: Link) -> list[Any]:
            source, target, kind, _ = link
            is_only_way_out = outs[source, kind == "dead-letter"] == 1
            if kind == "consume" and ins[target] == 1:
                return self._frames(f"{target}.throughput")
            if is_only_way_out and section_of(source) == "queues":
                return self._steady(
                    f"{source}.{'delivered' if kind == 'consume' else 'dead_lettered'}"
                )
            if is_only_way_out and source == offering:
                return self._frames("total.offered") or self._steady("total.generated")
            if is_only_way_out and section_of(source) in ("producers", "shovels", "federation"):
                return self._steady(f"{source}.{SECTIONS[section_of(source)]}")
            if ins[target] == 1 and section_of(target) == "queues":
                return self._steady(f"{target}.enqueued")
            return []

        return [flow(link) for link in links]


def instance_frames(consumer: dict[str, list[Any]], rank: int) -> dict[str, list[float]]:
    """An even share of the consumer's, for as long as it has more instances than that rank."""
    shares = [min(1, max(0, count - rank)) / (count or 1) for count in consumer["count"]]
    sources = {
        "workers": "workers",
        "busy": "busy",
        "buffered": "buffered",
        "received": "completed",
    }
    return {
        key: [rounded(share * one) for share, one in zip(shares, consumer[source], strict=False)]
        for key, source in sources.items()
    }


def mark(event: Event) -> dict[str, Any]:
    """Its label is like "crash nodes.a, nodes.b" or "memory alarm on nodes.a"."""
    words = MARK.fullmatch(event.label)
    kind = "change" if not words else "down" if words[1] else "alarm"
    parts = words[2].split(", ") if words else []
    until_s = None if math.isnan(event.until_s) else event.until_s
    return {
        "at_s": event.at_s,
        "until_s": until_s,
        "kind": kind,
        "label": event.label,
        "parts": parts,
    }


def rounded(value: float) -> float:
    return float(f"{value:.4g}")


def stored_playback(folder: Path) -> Any:
    """None if the folder has none that this version can play."""
    path = folder / "playback.json"
    document = read_json(path) if path.exists() else None
    is_playable = isinstance(document, dict) and document.get("format") == FORMAT
    return document if is_playable and document.get("runs") else None


def rebuilt_playback(folder: Path, summary: Summary) -> Any:
    links = read_topology(folder)
    runs = [run for run in summary.runs if run.name in links and run.metrics][:MOST_RUNS]
    if not runs:
        return None
    series = read_curves(folder / "timeseries.csv", "metric", "time_s", "value")
    results = Results(summary, series, {}, {}, read_timeline(folder / "timeline.csv"))
    playbacks = [Rebuilt(results, run).playback(links[run.name]) for run in runs]
    return {"format": FORMAT, "runs": playbacks}
