import { useMemo } from "preact/hooks";
import { Chart, type Line } from "../charts/Chart";
import { formatRate, formatShort } from "../design/format";
import { SAMPLE_S } from "./broker";
import {
  type Counted,
  type Counter,
  type Details,
  type Levels,
  rateOf,
  type SimState,
} from "./shapes";

type Series = [label: string, token: string, present: number, details: Details | undefined];

interface SampledProps {
  title: string;
  sim: SimState;
  series: Series[];
  /** Whether the samples are of counters, whose growth is shown. */
  isRate?: boolean;
}

function Sampled({ title, sim, series, isRate }: SampledProps) {
  const epoch = Date.parse(sim.date) - sim.time_s * 1000;
  // The broker also has samples, of nothing, for the time before it began.
  const samplesOf = (details?: Details) =>
    (details?.samples ?? [])
      .filter(({ timestamp }) => timestamp > epoch - (isRate ? SAMPLE_S * 1000 : 0))
      .reverse();
  const first = series.map(([, , , details]) => samplesOf(details)[0]).find(Boolean);
  const start_s = first ? (first.timestamp - epoch) / 1000 - (isRate ? 0 : SAMPLE_S / 2) : 0;
  const values = series.map(([, , present, details]) => {
    const samples = samplesOf(details).map(({ sample }) => sample);
    // The step under way has the present figure, which the legend then shows.
    const past = isRate
      ? samples.slice(1).map((sample, i) => (sample - (samples[i] ?? 0)) / SAMPLE_S)
      : samples;
    return [...past, present];
  });
  const frames = Math.max(1, ...values.map(({ length }) => length));
  const lines = useMemo(
    () =>
      series.map(([label, token], i): Line => ({
        label,
        token,
        values: values[i] ?? [],
        frame_s: SAMPLE_S,
        frames,
      })),
    [JSON.stringify(values), Math.round(start_s)],
  );
  return (
    <Chart
      title={title}
      lines={lines}
      format={isRate ? formatRate : formatShort}
      start_s={Math.max(0, start_s)}
    />
  );
}

const counters: [Counter, label: string, token: string][] = [
  ["publish", "published", "series-1"],
  ["publish_in", "in", "series-1"],
  ["publish_out", "out", "series-3"],
  ["deliver_get", "delivered", "series-2"],
  ["ack", "acked", "series-3"],
];

export function RatesChart({
  sim,
  item,
  isExchange,
}: {
  sim: SimState;
  item: Counted;
  isExchange?: boolean;
}) {
  const series = counters
    .filter(([counter]) => counter.startsWith("publish_") === Boolean(isExchange))
    .map(([counter, label, token]): Series => [
      label,
      token,
      rateOf(item, counter),
      item.message_stats?.[`${counter}_details`],
    ]);
  return <Sampled title="Message rates" sim={sim} series={series} isRate />;
}

export function LevelsChart({ sim, levels }: { sim: SimState; levels: Levels }) {
  const series: Series[] = [
    ["ready", "series-4", levels.messages_ready, levels.messages_ready_details],
    ["unacked", "series-6", levels.messages_unacknowledged, levels.messages_unacknowledged_details],
  ];
  return <Sampled title="Queued messages" sim={sim} series={series} />;
}
