// The figures that say most, before and after: a bar and an interval for each, and their paired difference.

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

export function Differences({ results: { summary, headlines } }: { results: Results }) {
  return (
    <div class="differences">
      {headlines.slice(0, MOST_CARDS).map(({ metric }) => (
        <Card key={metric} metric={metric} runs={summary.runs} />
      ))}
    </div>
  );
}

function Card({ metric, runs }: { metric: string; runs: RunSummary[] }) {
  const { subject, label, unit } = describe(metric);
  const title = [nameOf(subject), label].filter(Boolean).join(" · ");
  const estimates = runs.map((run): Estimate => run.metrics[metric] ?? { value: null, ci95: null });
  const highest = Math.max(...estimates.map(({ value, ci95 }) => (value ?? 0) + (ci95 ?? 0))) || 1;
  const share = (value: number) => `${Math.max(0, (100 * value) / highest)}%`;
  return (
    <div class="panel difference" role="group" aria-label={title}>
      <h3 class="clipped" title={metric}>
        {title}
      </h3>
      {estimates.map((estimate, index) => {
        const [value, ci95] = [estimate.value ?? 0, estimate.ci95 ?? 0];
        return (
          <div style={{ "--run": `var(--${seriesToken(index)})` }}>
            <p class="figure">
              <span class="muted">{runs.length > 1 ? ["Before", "After"][index] : "Now"}</span>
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
      {runs[1] && (
        <Verdict unit={unit} before={estimates[0]} difference={runs[1].differences?.[metric]} />
      )}
    </div>
  );
}

function Verdict({
  unit,
  before,
  difference,
}: {
  unit: string;
  before?: Estimate;
  difference?: Estimate;
}) {
  if (difference?.value == null) return <p class="muted">No difference to give</p>;
  const beyondNoise = formatDifference(unit, before, difference);
  const signed = `${difference.value < 0 ? "−" : "+"}${formatMetric(unit, Math.abs(difference.value))}`;
  const interval = formatInterval(unit, difference);
  const words =
    difference.value === 0 && !interval
      ? "The same"
      : difference.ci95 === null
        ? `${signed}, in one replication`
        : "About the same";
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
