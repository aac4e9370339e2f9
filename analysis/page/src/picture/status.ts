/** What a box says about itself. */
import type { Mark } from "../api/types";
import { counted, formatCount, formatRate, formatShare, formatShort } from "../design/format";
import { isLog, kinds, workersOf, type Box } from "./boxes";
import { steadyRate, type Measure, type Readings } from "./readings";
import type { Census } from "./singles";

export interface Status {
  line: string;
  alert?: { text: string; tone: "warn" | "bad" };
  isDown?: boolean;
}

const joined = (...pieces: (string | false | undefined)[]) => pieces.filter(Boolean).join(" · ");

/** In a still picture, its main settings. */
export function settingsOf(box: Box): Status {
  const { first, parts } = box;
  if (parts.length > 1) return { line: `${counted(parts.length, kinds[box.kind].noun)}, alike` };
  if (box.kind === "producer") {
    const rate = first.knobs.find(({ kind }) => kind === "rate");
    return { line: rate ? formatRate(rate.value) : "producer" };
  }
  if (box.kind === "consumer") {
    const prefetch = first.prefetch
      ? `prefetch ${formatShort(first.prefetch)}`
      : "no prefetch limit";
    return { line: joined(prefetch, workersOf(box) > 1 && counted(workersOf(box), "worker")) };
  }
  if (first.max_length !== undefined)
    return { line: `at most ${counted(first.max_length, "message")}` };
  return { line: kinds[box.kind].noun };
}

type Alert = [holds: boolean, tone: "warn" | "bad", text: string];

/** `marks` are those in force, and `census` has exact counts in place of the frame's means. */
export function statusOf(
  box: Box,
  readings: Readings,
  frame: number,
  marks: Mark[],
  census?: Census,
): Status {
  const now = (key: Measure) => readings.of(box, key)[frame] ?? 0;
  const steady = (key: Measure) =>
    steadyRate(readings.of(box, key), frame, readings.playback.frame_s);
  const flow = (key: Measure, words: string): Alert => [
    steady(key) > 0,
    "warn",
    `${formatRate(steady(key))} ${words}`,
  ];
  const out = new Set(marks.flatMap(({ kind, parts }) => (kind === "down" ? parts : [])));
  const isOut = box.parts.every(({ id }) => out.has(id));

  const decide = (line: string, isDown: boolean, ...alerts: Alert[]): Status => {
    const [, tone, text] = alerts.find(([holds]) => holds) ?? [];
    return { line, isDown, alert: tone && text ? { tone, text } : undefined };
  };
  switch (box.kind) {
    case "producer": {
      const waiting = now("waiting") >= 1.5 && `${formatCount(now("waiting"))} waiting`;
      const isBlocked = now("blocked") >= 0.5;
      return decide(
        (isBlocked && waiting) || formatRate(steady("from")),
        isOut,
        [isOut, "bad", "down"],
        [isBlocked, "bad", "blocked"],
        [waiting !== false, "warn", joined(waiting)],
      );
    }
    case "exchange":
      return decide(
        joined(
          formatRate(steady("to")),
          now("delayed") >= 0.5 && `${formatCount(now("delayed"))} held`,
        ),
        false,
        flow("unroutable", "unroutable"),
      );
    case "queue": {
      const isDown = isOut || now("unavailable") >= 0.5 * box.parts.length;
      const deadLetters = readings.diagram.links.some(
        ({ from, kind }) => from === box && kind === "dead-letter",
      );
      const ready = formatCount(census?.waiting[0] ?? now("ready"));
      // The mean of the unacked would disagree with the single messages that are seen.
      const unacked = !census && `${formatCount(now("unacked"))} unacked`;
      return decide(
        isLog(box.first)
          ? `${formatCount(now("ready"))} retained`
          : joined(`${ready} ready`, unacked),
        isDown,
        [steady("lost") > 0, "bad", "messages lost"],
        [isDown, "bad", "unavailable"],
        [now("unavailable") >= 0.5, "bad", `${formatCount(now("unavailable"))} unavailable`],
        ...(deadLetters || isLog(box.first) ? [] : [flow("dropped", "dropped")]),
      );
    }
    case "consumer": {
      const isDown = now("workers") < 0.5;
      const wasUp = readings.of(box, "workers").some((workers, i) => i < frame && workers > 0);
      // Without this, a consumer whose workers all sleep before a retry would look idle.
      const hasFailed = readings.of(box, "failed").some((rate, i) => i <= frame && rate > 0);
      const held = hasFailed ? (readings.heldBack(box)[frame] ?? 0) : 0;
      const [isFailing, , failures] = flow("failed", "fail");
      return decide(
        isDown
          ? "no workers"
          : joined(
              formatRate(steady("completed")),
              // A live broker sees no workers, but only what it has delivered.
              box.first.concurrency === undefined
                ? `${formatCount(now("buffered"))} unacked`
                : `${formatShare(roughly(now("busy") / now("workers")))} busy`,
            ),
        isDown,
        [isDown && (isOut || wasUp), "bad", "down"],
        [isOut, "bad", "partly down"],
        [
          isFailing || held > 0,
          "warn",
          joined(isFailing && failures, held > 0 && `${formatCount(held)} held back`),
        ],
        [now("lag") >= 10, "warn", `${formatCount(now("lag"))} behind`],
      );
    }
    case "shovel":
    case "federation": {
      const isDown = isOut || now("down") >= 0.5 * box.parts.length;
      const held = now("held") >= 0.5 && `${formatCount(now("held"))} held`;
      return decide(joined(formatRate(steady("from")), held), isDown, [isDown, "bad", "down"]);
    }
  }
}

const roughly = (share: number) => Math.round(share * 100) / 100;
