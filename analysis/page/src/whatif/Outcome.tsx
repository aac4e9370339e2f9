import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { RunSpec } from "../api/types";
import { Failure } from "../app/Frame";
import { Busy, Button, Notice } from "../design/controls";
import type { Clock } from "../picture/clock";
import { Stage } from "../picture/Stage";
import { Answer, flagsOf, Warnings } from "../watch/Answer";
import { Detail } from "../watch/Detail";
import { Differences } from "./Differences";
import { useComparison } from "./useComparison";

interface OutcomeProps {
  runs?: RunSpec[];
  /** False while other runs are about to be asked for. */
  isSettled: boolean;
  error?: Error;
  onRetry: () => void;
  clock: Clock;
  notes: ComponentChildren;
}

/**
 * What is outdated fades at once. It keeps its place, so that nothing jumps while a slider moves.
 */
export function Outcome({ runs, isSettled, clock, notes, ...start }: OutcomeProps) {
  const [attempt, setAttempt] = useState(0);
  const { results, played, progress, error } = useComparison(runs, attempt);
  const freshness = (of?: { runs: RunSpec[] }) =>
    isSettled && of?.runs === runs ? "" : "outdated";
  const flagged = useMemo(
    () =>
      played?.value.map((run, index) => ({
        ...run,
        flags: flagsOf(results?.value.summary.runs[index]),
      })),
    [played],
  );
  const failure = start.error ?? (results ? undefined : error);
  if (failure) {
    return (
      <Failure title="This could not be simulated" error={failure}>
        <Button onClick={start.error ? start.onRetry : () => setAttempt(attempt + 1)}>
          Try again
        </Button>
      </Failure>
    );
  }
  const isBusy = freshness(results) !== "" || progress !== undefined;
  return (
    <div class="outcome">
      <section class="stack" aria-label="Result" aria-busy={isBusy}>
        <header>
          <p class="muted">
            {runs?.length === 2
              ? "Before and after, on the same messages"
              : "Move a slider or add a fault, and the new result comes beside this one."}
          </p>
          <div class={freshness(results)} aria-live="polite">
            {results && <Answer results={results.value} />}
          </div>
          {(progress !== undefined || !results) && (
            <Busy share={progress}>
              {results ? "These are the first replications. Simulating the rest…" : "Simulating…"}
            </Busy>
          )}
        </header>
        {notes}
        {results && (
          <div class={`stack ${freshness(results)}`}>
            <Differences results={results.value} />
            <Warnings results={results.value} />
          </div>
        )}
      </section>
      {error && <Notice tone="bad">The run cannot be played. {error.message}</Notice>}
      {flagged && (
        <div class={freshness(played)}>
          <Stage runs={flagged} clock={clock} />
        </div>
      )}
      {results && !flagged && !error && progress === undefined && (
        <div class="panel empty">
          <Busy>Getting it ready to play…</Busy>
        </div>
      )}
      {results && (
        <div class={freshness(results)}>
          <Detail results={results.value} />
        </div>
      )}
    </div>
  );
}
