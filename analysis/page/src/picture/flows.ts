/** Dots that stand for many messages each, and move along the links at their true relative rates. */
import { positionOf, type Point } from "./curve";
import type { Link } from "./diagram";
import { round125 } from "./frames";
import { detours } from "./grouping";
import { usualHigh, type Readings, type Scale } from "./readings";

/** How fast every dot moves, in pixels of the diagram for each real second. */
export const DOT_SPEED = 110;
const DOTS_A_SECOND = 6;
const CLOSEST_DOTS = 5;

export interface Dot extends Point {
  /** A diamond has failed or taken a detour. */
  shape: "circle" | "diamond";
  radius: number;
  /** A single message has its name, and a dot of a flow has its link. */
  message?: string;
  link?: Link;
}

/** How many messages one dot stands for. */
export function dotUnit(scale: Scale, speed: number): number {
  return round125(Math.max(1, (scale.rate * speed) / DOTS_A_SECOND));
}

function dotOn(link: Link, travelled: number, radius: number): Dot {
  const shape = link.kind in detours ? "diamond" : "circle";
  return { ...link.curve.at(travelled), shape, radius, link };
}

/** A flow too thin to earn a dot every few seconds gets small dots, each for fewer messages. */
function sizeFor(rate: number, speed: number, unit: number) {
  const isThin = unit > 1 && (rate * speed) / unit < 0.3;
  return isThin ? { unit: Math.max(1, rate * speed), radius: 2.2 } : { unit, radius: 3.6 };
}

/**
 * Places the dots from the count of messages that have crossed each link. They depend on the time
 * alone, so dragging the cursor and playing show the same.
 */
export function flowDots(readings: Readings, scale: Scale, speed: number): (time: number) => Dot[] {
  const { frame_s, frames } = readings.playback;
  const flows = readings.diagram.links.map((link) => ({
    link,
    crossed: readings.crossed(link),
    ...sizeFor(usualHigh(readings.rate(link)), speed, dotUnit(scale, speed)),
  }));
  return (time) =>
    flows.flatMap(({ link, crossed, unit, radius }) => {
      const countAt = (when: number) => {
        const frame = Math.max(0, Math.min(frames, when / frame_s));
        const [before = 0, after = before] = crossed.slice(
          Math.floor(frame),
          Math.floor(frame) + 2,
        );
        return before + (after - before) * (frame % 1);
      };
      const timeOf = (count: number) => {
        const frame = positionOf(crossed, count);
        const [before = 0, after = before] = crossed.slice(frame, frame + 2);
        return (frame + (after > before ? (count - before) / (after - before) : 0)) * frame_s;
      };
      // Dot k stands for the messages around number (k + 1/2) * unit.
      const first = Math.ceil(countAt(time - (link.curve.length / DOT_SPEED) * speed) / unit - 0.5);
      const last = Math.floor(countAt(time) / unit - 0.5);
      const crowding = ((last - first) * CLOSEST_DOTS) / link.curve.length;
      const stride = crowding > 1 ? 2 ** Math.floor(Math.log2(crowding)) : 1;
      const dots: Dot[] = [];
      for (let k = Math.ceil(first / stride) * stride; k <= last; k += stride) {
        const travelled = ((time - timeOf((k + 0.5) * unit)) / speed) * DOT_SPEED;
        // Where the count stands still, the last dot's time is that at which it moves on.
        if (travelled >= 0) dots.push(dotOn(link, travelled, radius));
      }
      return dots;
    });
}

/** Dots for a live picture, which knows only the present rates. */
export class LiveDots {
  private readonly flows = new Map<string, { owed: number; travelled: number[] }>();

  advance(readings: Readings, scale: Scale, seconds: number): Dot[] {
    return readings.diagram.links.flatMap((link) => {
      // A rate that the broker cannot tell is NaN, and gets no dots.
      const rate = readings.rate(link).slice(-1).find(Number.isFinite) ?? 0;
      const { unit, radius } = sizeFor(rate, 1, dotUnit(scale, 1));
      const flow = this.flows.get(link.id) ?? { owed: 0.5, travelled: [] };
      this.flows.set(link.id, flow);
      flow.travelled = flow.travelled
        .map((pixels) => pixels + seconds * DOT_SPEED)
        .filter((pixels) => pixels < link.curve.length);
      flow.owed += (rate * seconds) / unit;
      if (flow.owed >= 1) flow.travelled.push(0);
      flow.owed %= 1;
      return flow.travelled.map((pixels) => dotOn(link, pixels, radius));
    });
  }
}
