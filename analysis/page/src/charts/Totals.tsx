import { useMemo } from "preact/hooks";
import type { Mark, Playback } from "../api/types";
import { formatMean, formatMs, formatRate } from "../design/format";
import type { Clock } from "../picture/clock";
import type { ColouredRun } from "../picture/RunPane";
import { Chart } from "./Chart";
import { linesOf } from "./lines";

const total = (label: string, key: keyof Playback["totals"]) => ({
  label,
  of: ({ totals }: Playback) => totals[key],
});

/** Throughput, latency and backlog, on the picture's cursor. */
export function Totals({ runs, ...shared }: { runs: ColouredRun[]; marks: Mark[]; clock: Clock }) {
  const playbacks = runs.map(({ run }) => run.playback);
  const [throughput, latency, backlog] = useMemo(
    () =>
      [
        linesOf(runs, total("completed", "throughput"), total("offered", "offered")),
        linesOf(runs, total("p99", "p99_ms"), total("median", "p50_ms")),
        linesOf(runs, total("backlog", "backlog")),
      ] as const,
    [...playbacks, playbacks.length],
  );
  return (
    <div class="charts">
      <Chart title="Throughput" lines={throughput} format={formatRate} {...shared} />
      <Chart
        title={runs.length > 1 ? "Latency, p99" : "Latency"}
        lines={latency}
        format={formatMs}
        {...shared}
      />
      <Chart title="Backlog" lines={backlog} format={formatMean} {...shared} />
    </div>
  );
}
