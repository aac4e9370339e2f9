import type { Playback } from "../api/types";
import type { ColouredRun } from "../picture/RunPane";
import type { Line } from "./Chart";

export interface Measure {
  label: string;
  of: (playback: Playback) => Line["values"];
}

/** One run shows `main` with its `context`. Several runs show `main` alone, each under its own name. */
export function linesOf(runs: readonly ColouredRun[], main: Measure, context?: Measure): Line[] {
  return runs.flatMap(({ run: { playback }, token }) => {
    const { frame_s, frames, name } = playback;
    const line = {
      label: runs.length > 1 ? name : main.label,
      token,
      values: main.of(playback),
      frame_s,
      frames,
    };
    if (runs.length > 1 || !context) return [line];
    return [
      line,
      {
        ...line,
        label: context.label,
        token: "faint",
        values: context.of(playback),
        isDashed: true,
      },
    ];
  });
}
