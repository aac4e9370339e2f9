// The figures that say most, before and after: a bar and an interval for each, and their paired
// difference.

import type { Estimate, Results, RunSummary } from "../api/types";
import {
  describe,
  formatDifference,
  formatInterval,
  formatMetric,
  nameOf,
} from "../design/metrics";
import { seriesToken } from "../design/theme";

const MOST_CARDS = 4;

/**
 * Throughput and p99 latency, and then what has changed. The other latencies would only say the
 * same again.
 */
function metricsOf({
  summary: {
    runs: [before, after],
  },
  headlines,
}: Results): string[] {
  const rank = ({ metric, is_outcome }: Results["headlines"][number]) => {
    if (/^total\.(throughput|latency_ms\.p99)$/.test(metric)) return 0;
    if (metric.startsWith("total.latency_ms.")) return metric.endsWith(".mean") ? 2 : 6;
    const hasChanged =
      formatDifference("", before?.metrics[metric], after?.differences?.[metric]) !== "";
    return is_outcome ? (hasChanged ? 1 : 4) : hasChanged ? 3 : 5;
  };
  return headlines
    .toSorted((a, b) => rank(a) - rank(b))
    .slice(0, MOST_CARDS)
    .map(({ metric }) => metric);
}

export function Differences({ results }: { results: Results }) {
  return (
    <div class="differences">
      {metricsOf(results).map((metric) => (
        <Card key={metric} metric={metric} runs={results.summary.runs} />
      ))}
    </div>
  );
}

function Card({ metric, runs }: { metric: string; runs: RunSummary[] }) {
  const { subject, label, unit } = describe(metric);
  const title = [nameOf(subject), label].filter(Boolean).join(" · ");
  const estimates = [0, 1].map(
    (index): Estimate => runs[index]?.metrics[metric] ?? { value: null, ci95: null },
  );
  const highest = Math.max(...estimates.map(({ value, ci95 }) => (value ?? 0) + (ci95 ?? 0))) || 1;
  const share = (value: number) => `${Math.max(0, (100 * value) / highest)}%`;
  return (
    <div class="panel difference" role="group" aria-label={title}>
      <h3 title={metric}>{title}</h3>
      {estimates.map((estimate, index) => {
        const [value, ci95] = [estimate.value ?? 0, estimate.ci95 ?? 0];
        return (
          <div style={{ "--run": `var(--${seriesToken(index)})` }}>
            <p class="figure">
              <span class="muted">{["Before", "After"][index]}</span>
              <b>{formatMetric(unit, estimate.value)}</b>{" "}
              <small>{formatInterval(unit, estimate)}</small>
            </p>
            <div class="difference-bar">
              <span style={{ width: share(value) }} />
              {ci95 > 0 && (
                <i style={{ left: share(value - ci95), right: share(highest - value - ci95) }} />
              )}
            </div>
          </div>
        );
      })}
      <Verdict unit={unit} before={estimates[0]} difference={runs[1]?.differences?.[metric]} />
    </div>
  );
}

interface VerdictProps {
  unit: string;
  before?: Estimate;
  difference?: Estimate;
}

function Verdict({ unit, before, difference }: VerdictProps) {
  if (difference?.value == null) return <p />;
  const { value, ci95 } = difference;
  const signed = `${value < 0 ? "−" : "+"}${formatMetric(unit, Math.abs(value))}`;
  const interval = formatInterval(unit, difference);
  const beyondNoise = formatDifference(unit, before, difference);
  let words = "No clear difference";
  if (value === 0 && !ci95) words = "The same";
  else if (ci95 === null) words = `${signed}, in one replication`;
  else if (Math.abs(value) > ci95) words = "Within 1%";
  return (
    <p class="figure" title={`The paired difference: ${signed} ${interval}`}>
      {beyondNoise ? (
        <>
          <b>{beyondNoise}</b> <small>{interval}</small>
        </>
      ) : (
        <span class="muted">{words}</span>
      )}
    </p>
  );
}
