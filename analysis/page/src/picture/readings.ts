import type { Frames, Playback } from "../api/types";
import { isLog, type Box } from "./boxes";
import type { Diagram, Link } from "./diagram";
import { heldBack, partFrames, peak, sum, traffic, type FrameKey } from "./frames";

/** What a full gauge means. Pictures side by side share it, so that they can be compared by eye. */
export interface Scale {
  /** The busiest link's usual high, in messages a second. */
  rate: number;
  /** The most that any queue holds, and that any stream retains. */
  ready: number;
  retained: number;
}

/** One of a part's series, or the traffic that leaves or enters it. */
export type Measure = FrameKey | "from" | "to";

/** A playback's frames, summed once for each box and link of a diagram. */
export class Readings {
  private readonly sums = new Map<string, Frames>();

  constructor(
    readonly playback: Playback,
    readonly diagram: Diagram,
  ) {}

  private once(name: string, make: () => Frames): Frames {
    const frames = this.sums.get(name) ?? make();
    this.sums.set(name, frames);
    return frames;
  }

  of(box: Box, key: Measure): Frames {
    return this.once(`${key} ${box.id}`, () => {
      const ids = box.parts.map(({ id }) => id);
      return key === "from" || key === "to"
        ? traffic(this.playback, ids, key)
        : partFrames(this.playback, ids, key);
    });
  }

  heldBack(box: Box): Frames {
    const ids = box.parts.map(({ id }) => id);
    return this.once(`held back ${box.id}`, () => heldBack(this.playback, ids));
  }

  rate(link: Link): Frames {
    const { edges, frames } = this.playback;
    return this.once(link.id, () =>
      sum(
        link.edges.map((position) => edges[position]),
        frames,
      ),
    );
  }

  /** How many messages have crossed a link when each frame begins, and at the end. */
  crossed(link: Link): Frames {
    return this.once(`crossed ${link.id}`, () => {
      let total = 0;
      return [0, ...this.rate(link).map((rate) => (total += rate * this.playback.frame_s))];
    });
  }
}

/**
 * The rate in a frame, to be shown as text. A thin flow has few messages in each frame, so its rate
 * is the mean of the last few, and does not flicker.
 */
export function steadyRate(rates: Frames, frame: number, frame_s: number): number {
  const span = Math.min(MOST_FRAMES, Math.ceil(ENOUGH_MESSAGES / (usualHigh(rates) * frame_s)));
  const last = rates.slice(Math.max(0, frame + 1 - span), frame + 1);
  return last.reduce((a, b) => a + b, 0) / Math.max(1, last.length);
}

const ENOUGH_MESSAGES = 15;
const MOST_FRAMES = 6;

/** A high value that a brief burst does not set. */
export function usualHigh(frames: Frames): number {
  const busy = frames.filter((value) => value > 0).sort((a, b) => a - b);
  return busy[Math.floor((busy.length - 1) * 0.9)] ?? 0;
}

export function scaleOf(pictures: readonly Readings[]): Scale {
  const deepest = (ofLogs: boolean) =>
    peak(
      pictures.flatMap(({ playback }) =>
        playback.topology.parts
          .filter((part) => isLog(part) === ofLogs)
          .map(({ id }) => peak(playback.parts[id]?.ready)),
      ),
    );
  const rates = pictures.flatMap((each) =>
    each.diagram.links.map((link) => usualHigh(each.rate(link))),
  );
  return { rate: peak(rates), ready: deepest(false), retained: deepest(true) };
}
