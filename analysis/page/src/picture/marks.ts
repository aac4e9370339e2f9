import type { Mark, Playback } from "../api/types";
import type { Tone } from "../design/controls";
import type { IconName } from "../design/Icon";

export const markLooks: Record<Mark["kind"], { tone: Tone; icon: IconName }> = {
  down: { tone: "bad", icon: "fault" },
  partition: { tone: "bad", icon: "fault" },
  alarm: { tone: "warn", icon: "warning" },
  election: { tone: "info", icon: "leader" },
  change: { tone: "info", icon: "clock" },
};

/** "crash node a" for "crash nodes.a". */
export function inWords(label: string): string {
  return label.replace(/(^| )(node|queue|producer|consumer|shovel)s\./g, "$1$2 ");
}

/** Runs side by side often have the same faults. */
export function marksOf(playbacks: readonly Playback[]): Mark[] {
  const marks = playbacks.flatMap((playback) => playback.marks);
  return [...new Map(marks.map((mark) => [JSON.stringify(mark), mark])).values()];
}
