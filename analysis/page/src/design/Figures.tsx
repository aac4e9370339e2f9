import type { Results, RunSummary } from "../api/types";
import { describe, formatDifference, formatInterval, formatMetric, nameOf } from "./metrics";
import { seriesToken } from "./theme";
import "./figures.css";

/** With more runs than this, each has a row and not a column. */
const MOST_COLUMNS = 6;
const MOST_RUNS = 200;

/** Runs side by side, with intervals and with the differences that are beyond noise. */
export function FiguresTable({ results, metrics }: { results: Results; metrics?: string[] }) {
  const runs = results.summary.runs.slice(0, MOST_RUNS);
  const names = metrics ?? results.headlines.map(({ metric }) => metric);
  const cell = (run: RunSummary, metric: string) => (
    <Figure run={run} first={runs[0]} metric={metric} />
  );
  const isTurned = runs.length > MOST_COLUMNS;
  return (
    <div class="figures" tabIndex={0} role="group" aria-label="Figures">
      <table class={isTurned ? "table turned" : "table"}>
        <thead>
          <tr>
            <td />
            {isTurned
              ? names.map((metric) => (
                  <th scope="col" class="figure">
                    <Label metric={metric} />
                  </th>
                ))
              : runs.map((run, i) => (
                  <th scope="col" class="figure">
                    {runs.length > 1 && (
                      <span class="swatch" style={{ color: `var(--${seriesToken(i)})` }} />
                    )}{" "}
                    <RunName run={run} />
                  </th>
                ))}
          </tr>
        </thead>
        <tbody>
          {isTurned
            ? runs.map((run) => (
                <tr>
                  <th scope="row">
                    <RunName run={run} />
                  </th>
                  {names.map((metric) => cell(run, metric))}
                </tr>
              ))
            : names.map((metric) => (
                <tr key={metric}>
                  <th scope="row">
                    <Label metric={metric} />
                  </th>
                  {runs.map((run) => cell(run, metric))}
                </tr>
              ))}
        </tbody>
      </table>
      {runs.length < results.summary.runs.length && (
        <p class="muted small padded">These are the first {MOST_RUNS} runs. summary.csv has all.</p>
      )}
    </div>
  );
}

function RunName({ run }: { run: RunSummary }) {
  return (
    <span title={run.rabbitmq_lacks}>
      {run.name}
      {run.what_if && " (not in RabbitMQ)"}
    </span>
  );
}

function Label({ metric }: { metric: string }) {
  const { subject, label } = describe(metric);
  return (
    <span title={metric}>
      {nameOf(subject) && <span class="muted">{nameOf(subject)} · </span>}
      {label}
    </span>
  );
}

function Figure({ run, first, metric }: { run: RunSummary; first?: RunSummary; metric: string }) {
  const { unit } = describe(metric);
  const estimate = run.metrics[metric];
  // The interval is that of a mean, and the greatest of all replications is none.
  const isGreatest = metric.endsWith(".max");
  const difference =
    !isGreatest && formatDifference(unit, first?.metrics[metric], run.differences?.[metric]);
  const [low, high] = estimate?.range ?? [];
  return (
    <td class="figure">
      {difference && (
        <span class="badge" title={`Against ${first?.name ?? ""}, beyond noise`}>
          {difference}
        </span>
      )}
      {formatMetric(unit, estimate?.value)}
      <small class="interval">{estimate && !isGreatest && formatInterval(unit, estimate)}</small>
      {low !== high && (
        <small class="range">
          {formatMetric(unit, low)} to {formatMetric(unit, high)} over the ranges
        </small>
      )}
    </td>
  );
}
