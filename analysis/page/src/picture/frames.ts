/** Reading a playback: sums over parts and edges, and what holds at a moment. */
import type { Edge, Frames, Mark, PartFrames, PartId, Playback } from "../api/types";

export type FrameKey = Exclude<keyof PartFrames, "instances">;

export function frameAt({ frame_s, frames }: Playback, time: number): number {
  return Math.max(0, Math.min(frames - 1, Math.floor(time / frame_s)));
}

export function sum(series: readonly (Frames | undefined)[], frames: number): Frames {
  const total = new Array<number>(frames).fill(0);
  for (const values of series) {
    values?.forEach((value, i) => (total[i] = (total[i] ?? 0) + value));
  }
  return total;
}

export function peak(values: Iterable<number | null> | undefined): number {
  let highest = 0;
  for (const value of values ?? []) highest = Math.max(highest, value ?? 0);
  return highest;
}

export function partFrames(playback: Playback, ids: readonly PartId[], key: FrameKey): Frames {
  return sum(
    ids.map((id) => playback.parts[id]?.[key]),
    playback.frames,
  );
}

export function edgeFrames(playback: Playback, wanted: (edge: Edge) => boolean): Frames {
  const series = playback.topology.edges.map((edge, i) => (wanted(edge) ? playback.edges[i] : []));
  return sum(series, playback.frames);
}

/** Messages a second that enter ("to") or leave ("from") these parts. */
export function traffic(playback: Playback, ids: readonly PartId[], end: "from" | "to"): Frames {
  const wanted = new Set(ids);
  return edgeFrames(playback, (edge) => wanted.has(edge[end]));
}

/**
 * Unacked deliveries that these consumers neither buffer nor work on: they sleep before a retry, or
 * await an ack. Empty if other consumers read the same queues, whose unacked cannot be told apart.
 */
export function heldBack(playback: Playback, ids: readonly PartId[]): Frames {
  const own = new Set(ids);
  const reads = playback.topology.edges.filter(({ kind }) => kind === "consume");
  const queues = new Set(reads.filter(({ to }) => own.has(to)).map(({ from }) => from));
  if (reads.some(({ from, to }) => queues.has(from) && !own.has(to))) return [];
  const seen = sum(
    [partFrames(playback, ids, "busy"), partFrames(playback, ids, "buffered")],
    playback.frames,
  );
  // The series have three digits, so a smaller rest is only their rounding.
  return partFrames(playback, [...queues], "unacked").map((unacked, i) => {
    const rest = unacked - (seen[i] ?? 0);
    return rest >= Math.max(1, 0.02 * unacked) ? rest : 0;
  });
}

/** The marks in force. One of a moment counts for `lingering` seconds, so that it can be read. */
export function marksAt(marks: readonly Mark[], time: number, lingering = 0): Mark[] {
  return marks.filter(({ at_s, until_s }) => time >= at_s && time < (until_s ?? at_s + lingering));
}

/** Where a queue lives or is led; null while it has no leader, and undefined without nodes. */
export function homeAt(playback: Playback, queue: PartId, time: number): PartId | null | undefined {
  const homes = playback.homes[queue];
  return (homes?.findLast(([at_s]) => at_s <= time) ?? homes?.[0])?.[1];
}

/** The number of the form 1, 2 or 5 times a power of ten that is nearest. */
export function round125(value: number): number {
  const power = 10 ** Math.floor(Math.log10(value));
  const digits = value / power;
  const step = digits < 1.42 ? 1 : digits < 3.17 ? 2 : digits < 7.08 ? 5 : 10;
  return Number((step * power).toPrecision(1));
}
