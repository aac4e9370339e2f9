/** Draws what changes with every frame of the screen: gauges and messages. */
import type { InstanceFrames, PartFrames } from "../api/types";
import { formatCount } from "../design/format";
import * as shape from "./boxes";
import type { Box } from "./boxes";
import type { Point, Rectangle } from "./curve";
import type { Dot } from "./flows";
import type { Readings, Scale } from "./readings";
import type { Census, Flash, Snapshot } from "./singles";

export interface Scene {
  boxes: Box[];
  /** Absent in a still picture, whose gauges are empty. */
  figures?: { readings: Readings; scale: Scale; frameOf: (box: Box) => number };
  dots: Dot[];
  singles?: Snapshot;
  selectedMessage?: string;
  isFaded: (box: Box) => boolean;
}

interface Lane {
  workers: number;
  busy: number;
  buffered: number;
}

const TURN = 2 * Math.PI;

export class Painter {
  /** `colour` resolves a design token. */
  constructor(
    private readonly pen: CanvasRenderingContext2D,
    private readonly colour: (token: string) => string,
  ) {}

  paint(scene: Scene) {
    const { pen } = this;
    pen.font = '500 10.5px "Inter Variable", system-ui, sans-serif';
    pen.textBaseline = "middle";
    for (const box of scene.boxes) {
      pen.globalAlpha = scene.isFaded(box) ? 0.3 : 1;
      if (box.gauge !== "none") this[box.gauge](box, scene);
    }
    pen.globalAlpha = 1;
    for (const { share, ...centre } of scene.singles?.progress ?? [])
      this.ring(centre, 6.5, "consumer", 2, share);
    for (const dot of scene.dots) this.dot(dot);
    for (const flash of scene.singles?.flashes ?? []) this.flash(flash);
    for (const dot of scene.dots) {
      if (dot.message !== undefined && dot.message === scene.selectedMessage)
        this.ring(dot, 9, "ink", 2);
    }
  }

  private tank(box: Box, { figures, singles }: Scene) {
    const tank = shape.gaugeOf(box);
    this.bar(tank, "sunken", 5);
    if (!figures) return;
    const { readings, scale, frameOf } = figures;
    const slots = shape.tankSlots(box);
    const isLog = shape.isLog(box.first);
    const ready = readings.of(box, "ready")[frameOf(box)] ?? 0;
    const census = isLog ? undefined : singles?.census.get(box);
    const full = Math.min(isLog ? scale.retained : scale.ready, box.first.max_length ?? Infinity);
    if (census) {
      // Under the dots, and in place of those that only wait and so have no track.
      const depth = census.leftOut && (census.waiting[0] ?? 0);
      this.slots(Math.min(depth, slots), (i) => shape.tankSlot(box, i), "line-strong", 3);
    } else if (full <= slots) {
      this.slots(ready, (i) => shape.tankSlot(box, i), "accent");
    } else if (ready >= 0.5) {
      const width = Math.max(3, Math.min(1, ready / full) * (tank.width - 4));
      const level = {
        x: tank.x + tank.width - 2 - width,
        y: tank.y + 2,
        width,
        height: tank.height - 4,
      };
      this.bar(level, isLog ? "line-strong" : "accent", 3);
    }
  }

  private lanes(box: Box, scene: Scene) {
    const { prefetch = 0 } = box.first;
    // A live broker sees no workers, so all that is unacked is in the buffer.
    const hasWorkers = box.first.concurrency !== undefined;
    const room =
      prefetch === 0 ? Infinity : Math.max(0, prefetch - (hasWorkers ? shape.workersOf(box) : 0));
    for (let position = 0; position < box.lanes; position++) {
      const census = scene.singles?.census.get(box);
      const lane = laneOf(box, position, scene, census);
      const slot = (i: number) => shape.bufferSlot(box, position, i);
      const end = slot(shape.BUFFER_SLOTS - 1);
      const alpha = this.pen.globalAlpha;
      if (lane.workers < 0.5 && lane.busy + lane.buffered === 0) this.pen.globalAlpha *= 0.3;
      const held = Math.ceil(lane.buffered - 0.05);
      const slots = Math.min(Math.max(room, held), shape.BUFFER_SLOTS);
      const start = slot(slots - 1).x - 7.5;
      this.bar(
        { x: end.x - 7.5, y: end.y - 0.5, width: slot(-1).x - end.x + 8, height: 1 },
        "line",
        0,
      );
      if (slots > 0)
        this.bar(
          { x: start, y: end.y - 7.5, width: slot(0).x + 7.5 - start, height: 15 },
          "sunken",
          7.5,
        );
      this.slots(Math.min(room, slots), slot, "line-strong", 1.3);
      if (!census) this.slots(Math.min(lane.buffered, shape.BUFFER_SLOTS), slot, "accent");
      if (lane.buffered >= 0.5) this.text(formatCount(lane.buffered), { x: end.x - 11, y: end.y });
      if (hasWorkers) this.workers(box, position, lane, census !== undefined);
      this.pen.globalAlpha = alpha;
    }
  }

  private workers(box: Box, position: number, { workers, busy }: Lane, hasDots: boolean) {
    const count = shape.workersOf(box);
    const share = Math.min(1, busy / Math.max(workers, count));
    if (count > shape.MOST_RINGS) {
      const bar = shape.workersBar(box, position);
      this.bar(bar, "line", 7);
      if (!hasDots && share > 0)
        this.bar({ ...bar, width: Math.max(4, share * bar.width) }, "consumer", 7);
      return;
    }
    for (let worker = 0; worker < count; worker++) {
      const centre = shape.workerSlot(box, position, worker);
      this.ring(centre, 6.5, "line-strong", 1.25);
      if (!hasDots)
        this.ring(centre, 3.5, "consumer", 7, Math.max(0, Math.min(1, share * count - worker)));
    }
  }

  /** One cell for each part of a group. The fuller or busier it is, the stronger its colour. */
  private cells(box: Box, { figures }: Scene) {
    const { x, y } = shape.gaugeOf(box);
    const { pitch, columns } = shape.cellGrid(box.parts.length);
    const size = pitch - (pitch > 8 ? 2 : pitch > 2 ? 1 : 0);
    const alpha = this.pen.globalAlpha;
    const frame = figures?.frameOf(box) ?? 0;
    const full = Math.max(
      4,
      (shape.isLog(box.first) ? figures?.scale.retained : figures?.scale.ready) ?? 0,
    );
    const fill = (token: string, strength: (frames: PartFrames) => number) => {
      this.pen.fillStyle = this.colour(token);
      for (const [i, { id }] of box.parts.entries()) {
        const share = strength(figures?.readings.playback.parts[id] ?? {});
        if (share === 0) continue;
        this.pen.globalAlpha = alpha * Math.min(1, share);
        this.pen.fillRect(
          x + (i % columns) * pitch,
          y + Math.floor(i / columns) * pitch,
          size,
          size,
        );
      }
    };
    fill("line", () => 1);
    if (box.kind === "queue")
      fill(shape.isLog(box.first) ? "faint" : "accent", ({ ready }) =>
        Math.sqrt((ready?.[frame] ?? 0) / full),
      );
    else
      fill(
        "consumer",
        ({ busy, workers }) => (busy?.[frame] ?? 0) / Math.max(1, workers?.[frame] ?? 1),
      );
  }

  /** A mean of 2.4 messages is two dots and a smaller one. */
  private slots(count: number, slot: (position: number) => Point, token: string, radius = 4.2) {
    for (let i = 0; i < count - 0.05; i++)
      this.disc(slot(i), radius * Math.sqrt(Math.min(1, count - i)), token);
  }

  private dot(dot: Dot) {
    if (dot.shape === "circle") {
      this.disc(dot, dot.radius, "accent");
      return;
    }
    const { pen } = this;
    const reach = dot.radius * 1.3;
    pen.beginPath();
    pen.moveTo(dot.x - reach, dot.y);
    pen.lineTo(dot.x, dot.y - reach);
    pen.lineTo(dot.x + reach, dot.y);
    pen.lineTo(dot.x, dot.y + reach);
    pen.fillStyle = this.colour("series-2");
    pen.fill();
  }

  private flash({ kind, age, x, y }: Flash) {
    const { pen } = this;
    pen.globalAlpha = (1 - age) * (kind === "done" ? 0.6 : 1);
    if (kind === "done") this.ring({ x, y }, 7 + 5 * age, "consumer", 1.5);
    else {
      const middle = kind === "gone" ? y + 36 * age : y - 14 * age;
      pen.beginPath();
      for (const slant of [-4, 4]) {
        pen.moveTo(x - 4, middle - slant);
        pen.lineTo(x + 4, middle + slant);
      }
      pen.lineWidth = 2.2;
      pen.strokeStyle = this.colour("bad");
      pen.stroke();
    }
    pen.globalAlpha = 1;
  }

  private disc({ x, y }: Point, radius: number, token: string) {
    this.pen.beginPath();
    this.pen.arc(x, y, radius, 0, TURN);
    this.pen.fillStyle = this.colour(token);
    this.pen.fill();
  }

  private ring({ x, y }: Point, radius: number, token: string, width: number, share = 1) {
    this.pen.beginPath();
    this.pen.arc(x, y, radius, -TURN / 4, TURN * (share - 0.25));
    this.pen.lineWidth = width;
    this.pen.strokeStyle = this.colour(token);
    this.pen.stroke();
  }

  private bar({ x, y, width, height }: Rectangle, token: string, rounding: number) {
    this.pen.beginPath();
    this.pen.roundRect(x, y, width, height, rounding);
    this.pen.fillStyle = this.colour(token);
    this.pen.fill();
  }

  private text(text: string, end: Point) {
    this.pen.textAlign = "right";
    this.pen.fillStyle = this.colour("ink");
    this.pen.fillText(text, end.x, end.y + 0.5, 30);
  }
}

/** Instances that have no series of their own each show the mean of them all. */
function laneOf(box: Box, position: number, { figures }: Scene, census?: Census): Lane {
  if (!figures) return { workers: shape.workersOf(box), busy: 0, buffered: 0 };
  const frame = figures.frameOf(box);
  const instances = figures.readings.playback.parts[box.id]?.instances ?? [];
  const read = (key: keyof Lane & keyof InstanceFrames) => {
    const total = figures.readings.of(box, key)[frame] ?? 0;
    const values = instances.map((instance) => instance[key][frame] ?? 0);
    const rest = total - values.reduce((a, b) => a + b, 0);
    return values[position] ?? Math.max(0, rest) / Math.max(1, box.instances - values.length);
  };
  return {
    workers: read("workers"),
    busy: census ? (census.busy[position] ?? 0) : read("busy"),
    buffered: census ? (census.waiting[position] ?? 0) : read("buffered"),
  };
}
