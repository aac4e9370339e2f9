/** Speeds are virtual seconds in a real one. */
import type { Playback } from "../api/types";
import { formatNumber } from "../design/format";
import { frameAt, round125 } from "./frames";

const WHOLE_RUN_S = 45;
const MESSAGES_A_SECOND = 6;

export const flowSpeed = (duration_s: number) => round125(Math.max(duration_s, 1e-3) / WHOLE_RUN_S);

/** Slow enough to follow each message, going by the traffic from the cursor on. */
export function singleSpeed(playback: Playback, time: number): number {
  const { offered, throughput } = playback.totals;
  const frame = frameAt(playback, time);
  const rates = [offered, throughput].map((frames) => {
    const near = frames
      .slice(frame)
      .filter((rate) => rate > 0)
      .slice(0, 9);
    return near.sort((a, b) => a - b)[near.length >> 1] ?? 0;
  });
  const stored = playback.messages ? (playback.messages.to_s - playback.messages.from_s) / 12 : 0;
  return round125(
    Math.min(
      MESSAGES_A_SECOND / Math.max(...rates),
      flowSpeed(playback.until_s),
      stored || Infinity,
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
