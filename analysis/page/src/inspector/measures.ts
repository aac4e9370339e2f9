/** The charts that each kind of part has. */
import type { PartId, PartKind, Playback } from "../api/types";
import type { Measure } from "../charts/lines";
import { formatBytes, formatMean, formatRate, formatShare } from "../design/format";
import { heldBack, partFrames, traffic, type FrameKey } from "../picture/frames";

export interface PartChart {
  title: string;
  format: (value: number | null) => string;
  main: Measure;
  context?: Measure;
}

export function chartsOf(kind: PartKind | "node", ids: PartId[]): PartChart[] {
  const own = (label: string, key: FrameKey): Measure => ({
    label,
    of: (playback) => partFrames(playback, ids, key),
  });
  const flow = (label: string, end: "from" | "to"): Measure => ({
    label,
    of: (playback) => traffic(playback, ids, end),
  });
  const count = (title: string, key: FrameKey) => ({
    title,
    format: formatMean,
    main: own(title, key),
  });
  const rate = (title: string, main: Measure, context?: Measure) => ({
    title,
    format: formatRate,
    main,
    context,
  });
  const busy = (playback: Playback) => {
    const workers = partFrames(playback, ids, "workers");
    return partFrames(playback, ids, "busy").map((each, i) =>
      workers[i] ? each / workers[i] : null,
    );
  };
  switch (kind) {
    case "producer":
      return [rate("Published", flow("published", "from")), count("Waiting to be sent", "waiting")];
    case "exchange":
      return [
        rate("Arriving", flow("in", "to"), flow("out", "from")),
        rate("Unroutable", own("unroutable", "unroutable")),
        count("Delayed", "delayed"),
      ];
    case "queue":
      return [
        count("Ready", "ready"),
        rate("Arriving", flow("in", "to"), flow("out", "from")),
        count("Unacked", "unacked"),
        rate("Expired, dropped or rejected", own("dropped", "dropped")),
        rate("Lost", own("lost", "lost")),
      ];
    case "consumer":
      return [
        { title: "Busy", format: formatShare, main: { label: "busy", of: busy } },
        count("Waiting in the buffer", "buffered"),
        rate("Completed", own("completed", "completed")),
        rate("Failed", own("failed", "failed")),
        {
          title: "Held back for a retry, or awaiting an ack",
          format: formatMean,
          main: { label: "held back", of: (playback) => heldBack(playback, ids) },
        },
        count("Messages behind", "lag"),
      ];
    case "shovel":
    case "federation":
      return [rate("Forwarded", flow("forwarded", "from")), count("In hand", "held")];
    case "node":
      return [
        { ...count("Memory", "memory_bytes"), format: formatBytes },
        count("Connections", "connections"),
      ];
  }
}
