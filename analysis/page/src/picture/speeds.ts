/** Speeds are virtual seconds in a real one. */
import type { Frames } from "../api/types";
import { formatNumber } from "../design/format";
import type { Link } from "./diagram";
import { frameAt, peak, round125, sum } from "./frames";
import type { Readings } from "./readings";

/** How many real seconds a run takes to play, and at least the single messages in a file. */
const WHOLE_RUN_S = 45;
const STORED_STRETCH_S = 12;
/** Single messages in a real second: in the picture, and with those outside its focus. */
const SEEN_A_SECOND = 6;
const FETCHED_A_SECOND = 100;

export const flowSpeed = (duration_s: number) => round125(Math.max(duration_s, 1e-3) / WHOLE_RUN_S);

/** Slow enough to follow each message that is in the picture, going by the traffic from the cursor on. */
export function singleSpeed(readings: Readings, time: number): number {
  const { playback, diagram } = readings;
  const through = (wanted: (link: Link) => boolean) =>
    sum(
      diagram.links.filter(wanted).map((link) => readings.rate(link)),
      playback.frames,
    );
  const usual = (...series: Frames[]) => {
    const rates = Array.from({ length: playback.frames }, (_, i) =>
      peak(series.map((frames) => frames[i] ?? 0)),
    );
    const near = rates
      .slice(frameAt(playback, time))
      .filter((rate) => rate > 0)
      .slice(0, 9);
    return near.sort((a, b) => a - b)[(near.length - 1) >> 1] ?? 0;
  };
  const seen = usual(
    through(({ from }) => from.kind === "producer"),
    through(({ kind }) => kind === "consume"),
  );
  const stored = playback.messages && playback.messages.to_s - playback.messages.from_s;
  return round125(
    Math.min(
      SEEN_A_SECOND / seen,
      FETCHED_A_SECOND / usual(playback.totals.offered, playback.totals.throughput),
      flowSpeed(playback.until_s),
      stored ? stored / STORED_STRETCH_S : Infinity,
    ),
  );
}

/** The speeds on offer, in steps of 1, 2 and 5. Real time is always among them. */
export function speedsAround(slow: number, fast: number): number[] {
  const speeds = [];
  for (
    let speed = round125(Math.min(slow / 10, 1));
    speed <= Math.max(fast * 10, 1);
    speed = round125(speed * 2.15)
  ) {
    speeds.push(speed);
  }
  return speeds;
}

export function formatSpeed(speed: number): string {
  return speed >= 1 ? `${formatNumber(speed)}×` : `1/${formatNumber(1 / speed)}×`;
}
