import { batch, signal } from "@preact/signals";
import type { PartId } from "../api/types";
import type { Size } from "../design/useSize";
import type { Framing } from "./diagram";
import type { Point, Rectangle } from "./curve";

/** A point of the diagram is on the screen at its own place times `scale`, plus x and y. */
export interface Transform extends Point {
  scale: number;
}

const MARGIN = 22;
/** A small diagram is enlarged this much, and more on a wide screen. */
const LARGEST_FIT = 1.2;
const LARGEST = 3.5;
/** Smaller text is hard to read, so a taller or much wider diagram starts with a part out of view. */
const SMALLEST_FOR_HEIGHT = 0.62;
const SMALLEST_FOR_WIDTH = 0.42;

export function fitScale(bounds: Size, size: Size): number {
  const [across, down] = [size.width - 2 * MARGIN, size.height - MARGIN];
  const largest = Math.max(LARGEST_FIT, size.width / 1150);
  return Math.max(0.02, Math.min(across / bounds.width, down / bounds.height, largest));
}

/**
 * What is looked at. The zoom and the centre are relative to the whole diagram, so that pictures
 * side by side can share them, and so that they outlast an edit or a change of the window.
 */
export class Viewpoint {
  readonly zoom = signal(1);
  readonly focus = signal<readonly PartId[]>([]);
  readonly ungrouped = signal(false);
  /** Unset until the picture is moved. */
  private readonly moved = signal<Point | undefined>(undefined);
  /** A picture sets these: the first centre, the scale at a zoom of 1, and the zoom that shows all. */
  private start: Point = { x: 0.5, y: 0.5 };
  private base = 1;
  private widest = 1;

  private get centre(): Point {
    return this.moved.value ?? this.start;
  }

  transform(bounds: Rectangle, size: Size): Transform {
    const fit = fitScale(bounds, size);
    const across = fitScale(bounds, { ...size, height: Infinity });
    this.base = Math.max(fit, Math.min(across, SMALLEST_FOR_HEIGHT), SMALLEST_FOR_WIDTH);
    this.widest = fit / this.base;
    const scale = this.base * this.zoom.value;
    const half = (room: number, length: number) => Math.min(0.5, room / 2 / length);
    const left = half(size.width - 2 * MARGIN, bounds.width * scale);
    // Zoomed in, it keeps its middle row, and the consumers in view, since most happens there.
    this.start = {
      x: this.zoom.value > 1 ? 1 - left : left,
      y: half(size.height - MARGIN, bounds.height * Math.min(scale, this.base)),
    };
    const { x, y } = this.centre;
    return {
      scale,
      x: Math.round(size.width / 2 - (bounds.x + x * bounds.width) * scale),
      y: Math.round(size.height / 2 - (bounds.y + y * bounds.height) * scale),
    };
  }

  framing(apart: PartId[]): Framing {
    return { apart, focus: this.focus.value, ungrouped: this.ungrouped.value };
  }

  /** Whether it is near enough for single messages. */
  isClose(): boolean {
    return this.zoom.value > 1.3 && this.zoom.value * this.base > 1.1;
  }

  /** `fixed` stays where it is on the screen. Like the centre, it is in shares of the diagram. */
  zoomBy(factor: number, fixed?: Point) {
    const before = this.zoom.value;
    const zoom = Math.max(0.7 * this.widest, Math.min(before * factor, LARGEST / this.base));
    const pull = 1 - before / zoom;
    batch(() => {
      this.zoom.value = zoom;
      if (fixed) this.moveBy((fixed.x - this.centre.x) * pull, (fixed.y - this.centre.y) * pull);
    });
  }

  moveBy(across: number, down: number) {
    const within = (share: number) => Math.max(0, Math.min(1, share));
    this.moved.value = {
      x: within(this.centre.x + across),
      y: within(this.centre.y + down),
    };
  }

  fit() {
    this.reset(this.widest, this.widest < 1 ? { x: 0.5, y: 0.5 } : undefined);
  }

  focusOn(parts: readonly PartId[]) {
    batch(() => {
      this.focus.value = parts;
      this.ungrouped.value = false;
      this.reset(1);
    });
  }

  private reset(zoom: number, centre?: Point) {
    batch(() => {
      this.zoom.value = zoom;
      this.moved.value = centre;
    });
  }
}

export function sharesOf(point: Point, bounds: Rectangle): Point {
  return { x: (point.x - bounds.x) / bounds.width, y: (point.y - bounds.y) / bounds.height };
}
