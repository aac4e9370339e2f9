import type { Frames, Playback } from "../api/types";
import { isLog, type Box } from "./boxes";
import type { Diagram, Link } from "./diagram";
import { partFrames, peak, sum, traffic, type FrameKey } from "./frames";

/** What a full gauge means. Pictures side by side share it, so that they can be compared by eye. */
export interface Scale {
  /** The busiest link's usual high, in messages a second. */
  rate: number;
  /** The most that any queue holds, and that any stream retains. */
  ready: number;
  retained: number;
}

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

  of(box: Box, key: FrameKey | "from" | "to"): Frames {
    return this.once(`${key} ${box.id}`, () => {
      const ids = box.parts.map(({ id }) => id);
      return key === "from" || key === "to"
        ? traffic(this.playback, ids, key)
        : partFrames(this.playback, ids, key);
    });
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
