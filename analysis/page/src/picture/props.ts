import type { ComponentChildren } from "preact";
import type { Edge, Messages, PartId, Playback, Story, Topology } from "../api/types";
import type { Clock } from "./clock";

export type EdgeEnds = Pick<Edge, "from" | "to" | "kind">;

/** `part` is also the id of a node. A group is several parts that are alike. */
export type Selection =
  | { kind: "part"; part: PartId }
  | { kind: "group"; parts: PartId[] }
  | { kind: "edge"; edge: EdgeEnds }
  | { kind: "message"; message: string };

export interface Highlight {
  parts: PartId[];
  edges: Pick<Edge, "from" | "to">[];
}

export interface PictureProps {
  /** Alone, it gives a still picture of the settings. */
  topology: Topology;
  /** Figures and moving messages. Its topology must be `topology`. */
  playback?: Playback;
  /** Without a clock, a playback is live: the picture shows its last frame, and keeps flowing. */
  clock?: Clock;
  selected?: Selection | null;
  onSelect?: (selection: Selection | null) => void;
  /** These light up, and the rest fades. */
  highlight?: Highlight | null;
  /** Parts with a mistake or a warning get a mark, with this text. */
  flags?: Record<PartId, string>;
  /** With both, each part that can lead somewhere has a handle, to drag or to press and then pick. */
  canConnect?: (from: PartId, to: PartId) => boolean;
  onConnect?: (from: PartId, to: PartId) => void;
  /** Controls to put before the picture's own, in the bar above it. */
  tools?: ComponentChildren;
  /** Shown over the picture, such as a panel or an empty state. */
  children?: ComponentChildren;
}

/** A run that can be played. One from a file has only the messages in its playback. */
export interface PlayedRun {
  playback: Playback;
  /** Its place among the variants, which gives its colour. By default, its place in `runs`. */
  position?: number;
  /** The warnings of this run, by the part that they are about. */
  flags?: Record<PartId, string>;
  messages?: (from_s: number, to_s: number, signal: AbortSignal) => Promise<Messages>;
  story?: (message: string, signal: AbortSignal) => Promise<Story>;
}

export interface StageProps {
  /** The runs that the charts show. */
  runs: PlayedRun[];
  /** The positions of the one or two that have a picture, side by side on one cursor. All by default. */
  shown?: number[];
  /** Pass one to read the cursor, as for "put a fault here". */
  clock?: Clock;
  flags?: Record<PartId, string>;
  tools?: ComponentChildren;
}
