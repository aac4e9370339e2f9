/** The size of each box, and where its gauges lie inside it. picture.css places the text around them. */
import type { Part, PartKind } from "../api/types";
import { counted } from "../design/format";
import type { IconName } from "../design/Icon";
import type { Point, Rectangle } from "./curve";
import { commonName } from "./grouping";

export interface Box extends Rectangle {
  /** The id of its first part. */
  id: string;
  kind: PartKind;
  /** More than one in a group. */
  parts: Part[];
  first: Part;
  title: string;
  /** A queue is drawn as a tank, a consumer as a lane for each instance, and a group as cells. */
  gauge: "none" | "tank" | "lanes" | "cells";
  /** Of a consumer. Only the first instances have a lane. */
  instances: number;
  lanes: number;
}

export const kinds: Record<PartKind, { noun: string; icon: IconName }> = {
  producer: { noun: "producer", icon: "producer" },
  exchange: { noun: "exchange", icon: "exchange" },
  queue: { noun: "queue", icon: "queue" },
  consumer: { noun: "consumer", icon: "consumer" },
  shovel: { noun: "shovel", icon: "relay" },
  federation: { noun: "federation link", icon: "relay" },
};

/** The room for one waiting message. */
export const SLOT = 11;
export const BUFFER_SLOTS = 10;
/** More workers than this are drawn as one bar. */
export const MOST_RINGS = 5;
const RING = 18;
const MOST_ROWS = 8;
const LANE = 21;
const PADDING = 12;
const HEADER = 33;
const FOOTER = 31;
const TANK = 20;
const CELLS_WIDTH = 190;

export const isLog = (part: Part) => part.type === "stream" || part.type === "log";
export const workersOf = (box: Box) => box.first.concurrency ?? 1;
const workersWidth = (workers: number) => Math.min(workers, MOST_RINGS) * RING;

/** The small word beside a box's title. */
export function asideOf({ parts, first, instances, title }: Box): string {
  if (parts.length > 1) return /^\d/.test(title) ? "" : `× ${parts.length}`;
  if (instances > 1) return `× ${instances}`;
  return first.type === "classic" ? "" : (first.type ?? "");
}

/** A grid with a cell for each of a group's parts. */
export function cellGrid(count: number) {
  const pitch = Math.max(2, Math.min(19, Math.floor(Math.sqrt((CELLS_WIDTH * 84) / count))));
  const columns = Math.floor(CELLS_WIDTH / pitch);
  return { pitch, columns, height: Math.ceil(count / columns) * pitch };
}

/** `instances` is the most that it ever has. The box is not placed yet. */
export function boxOf(parts: Part[], first: Part, instances: number): Box {
  const { kind } = first;
  const isGroup = parts.length > 1;
  const gauge =
    kind !== "queue" && kind !== "consumer"
      ? "none"
      : isGroup
        ? "cells"
        : kind === "queue"
          ? "tank"
          : "lanes";
  // If they do not all fit, the last row says how many more there are.
  const rows = gauge === "lanes" ? Math.max(1, Math.min(instances, MOST_ROWS)) : 0;
  const lanes = rows && instances > rows ? rows - 1 : rows;
  const [narrowest, height] = {
    none: [124, 58],
    tank: [178, HEADER + TANK + FOOTER],
    lanes: [168 + workersWidth(first.concurrency ?? 1), HEADER + rows * LANE + FOOTER - 2],
    cells: [CELLS_WIDTH + 2 * PADDING, HEADER + cellGrid(parts.length).height + FOOTER],
  }[gauge] as [number, number];
  const title = isGroup ? commonName(parts) || counted(parts.length, kinds[kind].noun) : first.name;
  const box: Box = {
    id: first.id,
    kind,
    parts,
    first,
    title,
    gauge,
    instances,
    lanes,
    x: 0,
    y: 0,
    width: 0,
    height,
  };
  const header = 56 + title.length * 7.6 + asideOf(box).length * 6.4;
  box.width = Math.max(narrowest, Math.min(260, Math.ceil(header)));
  return box;
}

export function gaugeOf(box: Box): Rectangle {
  const height = box.height - HEADER - FOOTER;
  return { x: box.x + PADDING, y: box.y + HEADER, width: box.width - 2 * PADDING, height };
}

export const tankSlots = (box: Box) => Math.floor((gaugeOf(box).width - 4) / SLOT);

/** The head of a queue is on the right. */
export function tankSlot(box: Box, position: number): Point {
  const tank = gaugeOf(box);
  return { x: tank.x + tank.width - 2 - (position + 0.5) * SLOT, y: tank.y + tank.height / 2 };
}

export function workersBar(box: Box, lane: number): Rectangle {
  const width = workersWidth(workersOf(box));
  return {
    x: box.x + box.width - PADDING - width,
    y: box.y + HEADER + lane * LANE + 3,
    width,
    height: 14,
  };
}

export function workerSlot(box: Box, lane: number, worker: number): Point {
  const bar = workersBar(box, lane);
  const share = ((worker % workersOf(box)) + 0.5) / workersOf(box);
  return { x: bar.x + share * bar.width, y: bar.y + bar.height / 2 };
}

export function bufferSlot(box: Box, lane: number, position: number): Point {
  const bar = workersBar(box, lane);
  return { x: bar.x - 4 - (position + 0.5) * SLOT, y: bar.y + bar.height / 2 };
}
