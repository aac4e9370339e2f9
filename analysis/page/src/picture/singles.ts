/**
 * Where each single message is in the picture.
 *
 * A hop takes far less time than an eye needs. So each box runs a little ahead of the boxes on its
 * right, by the time that a dot needs to get there. Every wait then keeps its true length, and the
 * rightmost boxes show the cursor's own time.
 */
import type { Messages, StopState, Track } from "../api/types";
import { BUFFER_SLOTS, bufferSlot, tankSlot, tankSlots, workerSlot, type Box } from "./boxes";
import { between, centreOf, contains, distance, type Point } from "./curve";
import type { Diagram, Link } from "./diagram";
import type { Dot } from "./flows";
import { append, detours } from "./grouping";

/** In pixels for each real second, and in real seconds. */
const MESSAGE_SPEED = 330;
const SHUFFLE = 0.14;
const SHORTEST_HOP = 0.3;
const MOST_LATE = 3;
const FLASH = 0.6;
/** In pixels. */
const TURN_IN = 30;

type Place = "tank" | "buffer" | "worker" | "inside";

/** A stay in one place. Its times are those of the cursor. */
interface Visit {
  message: string;
  box: Box;
  place: Place;
  lane: number;
  arrives: number;
  leaves: number;
  isTroubled: boolean;
  before?: Visit;
  link?: Link;
  outcome?: StopState;
  /** Where it is in its line, or which worker has it. */
  position: number;
}

export interface Flash extends Point {
  kind: "done" | "failed" | "gone";
  /** From 0 to 1. */
  age: number;
}

/** How many messages a box holds: in its tank, or for each lane in the buffer and at work. */
export interface Census {
  waiting: number[];
  busy: number[];
  /** Those of the waiting that have no track, and so no dot. */
  leftOut: number;
}

export interface Snapshot {
  dots: Dot[];
  flashes: Flash[];
  /** How far each worker has come with its message. */
  progress: (Point & { share: number })[];
  census: Map<Box, Census>;
}

const flashKinds: Partial<Record<StopState, Flash["kind"]>> = {
  done: "done",
  failed: "failed",
  dropped: "gone",
  lost: "gone",
};

const stays = new Set<StopState>(["waiting", "ready", "buffered", "handling"]);

function placeOf(box: Box, state: StopState, instance: number): Place {
  if (box.gauge === "tank") return "tank";
  if (box.gauge !== "lanes" || instance >= box.lanes) return "inside";
  return state === "buffered" ? "buffer" : "worker";
}

const anchor = (box: Box) => box.x + (box.gauge === "none" ? box.width / 2 : box.width);

/** How many real seconds a dot needs to cross the whole diagram. */
export const crossingTime = (diagram: Diagram) => diagram.bounds.width / MESSAGE_SPEED;

export class Singles {
  private readonly visits: Visit[] = [];
  private readonly lines: Visit[][];
  private readonly links = new Map<string, Link>();
  private readonly right: number;

  /** `pace` is the virtual time that passes in a real second. */
  constructor(
    private readonly messages: Messages,
    private readonly diagram: Diagram,
    private readonly pace: number,
  ) {
    this.right = Math.max(...diagram.boxes.map(anchor));
    for (const link of diagram.links.toReversed())
      this.links.set(`${link.from.id}\n${link.to.id}`, link);
    for (const track of messages.tracks) this.follow(track);
    this.visits.sort((a, b) => a.arrives - b.arrives);

    const lines = new Map<string, Visit[]>();
    for (const visit of this.visits)
      append(lines, `${visit.place} ${visit.lane} ${visit.box.id}`, visit);
    const all = [...lines.values()];
    all.filter((line) => line[0]?.place === "worker").forEach(shareOutWorkers);
    this.lines = all.filter((line) => line[0]?.place === "tank" || line[0]?.place === "buffer");
  }

  /** How far ahead of the cursor a box runs. */
  lead(box: Box): number {
    return ((this.right - anchor(box)) / MESSAGE_SPEED) * this.pace;
  }

  private follow({ message, stops }: Track) {
    let before: Visit | undefined;
    let isTroubled = false;
    for (const [i, [at_s, state, part, instance]] of stops.entries()) {
      const box = this.diagram.boxOf.get(this.messages.parts[part] ?? "");
      if (state === "failed" || state === "dead-lettered") isTroubled = true;
      if (box && before?.box === box && !stays.has(state)) {
        if (state in flashKinds && before.outcome !== "failed") before.outcome = state;
        continue;
      }
      if (!box) {
        before = undefined;
        continue;
      }
      const due = at_s - this.lead(box);
      const link = before && this.links.get(`${before.box.id}\n${box.id}`);
      if (link && link.kind in detours) isTroubled = true;
      // Going leftwards takes time that no lead provides, so the message is late until it next waits.
      const earliest = before
        ? before.leaves + (before.box === box ? 0 : SHORTEST_HOP * this.pace)
        : due;
      const arrives = earliest - due < MOST_LATE * this.pace ? Math.max(due, earliest) : due;
      const ends = stays.has(state) ? (stops[i + 1]?.[0] ?? Infinity) - this.lead(box) : due;
      before = {
        message,
        box,
        place: placeOf(box, state, instance),
        lane: box.gauge === "lanes" ? instance : 0,
        arrives,
        leaves: Math.max(arrives, ends),
        isTroubled,
        before,
        link,
        outcome: state in flashKinds ? state : undefined,
        position: 0,
      };
      this.visits.push(before);
    }
  }

  /** Without `travel`, only the messages that are at rest are shown. */
  at(time: number, travel = true): Snapshot {
    const snapshot: Snapshot = { dots: [], flashes: [], progress: [], census: new Map() };
    for (const box of this.diagram.boxes) {
      const leftOut = box.gauge === "tank" ? this.leftOut(box) : 0;
      if (box.gauge === "tank" || box.gauge === "lanes")
        snapshot.census.set(box, { waiting: [leftOut], busy: [], leftOut });
    }
    for (const line of this.lines) this.closeUp(line, time);
    for (const visit of this.visits) {
      const { before, arrives, leaves, outcome } = visit;
      if (time >= arrives && time < leaves) this.rest(visit, time, snapshot);
      else if (travel && before && time >= before.leaves && time < arrives) {
        const point = hop(before, visit, (time - before.leaves) / (arrives - before.leaves));
        const within = [before, visit].find(({ box }) => contains(box, point));
        // One that only passes through a gauge is small, so that it is not taken for one that waits.
        if (within?.place !== "inside") snapshot.dots.push(dotOf(visit, point, within ? 2.4 : 4.4));
      }
      const age = (time - leaves) / (FLASH * this.pace);
      const kind = outcome && flashKinds[outcome];
      if (travel && kind && age >= 0 && age < 1 && (kind === "gone" || visit.place === "worker")) {
        snapshot.flashes.push({ ...pointOf(visit), kind, age });
      }
    }
    return snapshot;
  }

  private leftOut(box: Box): number {
    return this.messages.left_out?.[box.id] ?? 0;
  }

  /** Each message stands behind those that came earlier and have not yet gone. */
  private closeUp(line: Visit[], time: number) {
    let ahead = 0;
    for (const visit of line) {
      const isNew = visit.arrives + this.lead(visit.box) > this.messages.from_s;
      visit.position = ahead + (isNew && visit.place === "tank" ? this.leftOut(visit.box) : 0);
      if (visit.leaves === visit.arrives) continue;
      ahead += Math.max(0, Math.min(1, 1 - (time - visit.leaves) / (SHUFFLE * this.pace)));
    }
  }

  private rest(visit: Visit, time: number, { dots, progress, census }: Snapshot) {
    const { box, place, lane, arrives, leaves, before } = visit;
    const counts = census.get(box)?.[place === "worker" ? "busy" : "waiting"];
    if (!counts || place === "inside") return;
    counts[lane] = (counts[lane] ?? 0) + 1;
    if (place !== "worker") {
      if (visit.position <= lastSlot(visit)) dots.push(dotOf(visit, pointOf(visit)));
      return;
    }
    const settled = before?.box === box ? Math.min(1, (time - arrives) / (SHUFFLE * this.pace)) : 1;
    dots.push(dotOf(visit, between(pointOf(before ?? visit), pointOf(visit), settled), 3.8));
    progress.push({ ...pointOf(visit), share: (time - arrives) / (leaves - arrives) });
  }
}

/** The tracks do not say which worker of an instance has a message. Each takes the first free one. */
function shareOutWorkers(visits: Visit[]) {
  const busyUntil: number[] = [];
  for (const visit of visits) {
    const free = busyUntil.findIndex((until) => until <= visit.arrives);
    visit.position = free < 0 ? busyUntil.length : free;
    busyUntil[visit.position] = visit.leaves;
  }
}

const lastSlot = ({ box, place }: Visit) => (place === "tank" ? tankSlots(box) : BUFFER_SLOTS) - 1;

function pointOf(visit: Visit): Point {
  const { box, place, lane, position } = visit;
  if (place === "inside") return centreOf(box);
  if (place === "worker") return workerSlot(box, lane, position);
  const slot = Math.min(position, lastSlot(visit));
  return place === "tank" ? tankSlot(box, slot) : bufferSlot(box, lane, slot);
}

function dotOf({ message, isTroubled }: Visit, point: Point, radius = 4.4): Dot {
  return { ...point, message, shape: isTroubled ? "diamond" : "circle", radius };
}

/** From one slot, along the link, to the next slot. A requeue has no link, and goes straight. */
function hop(from: Visit, to: Visit, share: number): Point {
  const [start, end] = [pointOf(from), pointOf(to)];
  const curve = to.link?.curve;
  if (!curve) return between(start, end, share);
  const [exit, entry] = [curve.at(0), curve.at(curve.length)];
  const [out, into] = [distance(start, exit), distance(entry, end)];
  const travelled = share * (out + curve.length + into);
  if (travelled < out) return between(start, exit, travelled / out);
  if (travelled <= out + curve.length) return curve.at(travelled - out);
  // It turns into its lane at once, and then runs along it.
  const inside = travelled - out - curve.length;
  return {
    x: between(entry, end, inside / into).x,
    y: between(entry, end, Math.min(1, inside / Math.min(into, TURN_IN))).y,
  };
}
