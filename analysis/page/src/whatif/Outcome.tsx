import { useState } from "preact/hooks";
import type { RunSpec } from "../api/types";
import { Failure } from "../app/Frame";
import { Busy, Button } from "../design/controls";
import type { Clock } from "../picture/clock";
import { Stage } from "../picture/Stage";
import { useComparison } from "./useComparison";

interface OutcomeProps {
  runs?: RunSpec[];
  /** False while other runs are about to be asked for. */
  isSettled: boolean;
  error?: Error;
  onRetry: () => void;
  clock: Clock;
}

export function Outcome({ runs, isSettled, clock, ...start }: OutcomeProps) {
  const [attempt, setAttempt] = useState(0);
  const { results, played, progress, error = start.error } = useComparison(runs, attempt);
  const isCurrent = isSettled && results?.runs === runs;
  if (error && !(isCurrent && results)) {
    return (
      <Failure title="This could not be simulated" error={error}>
        <Button onClick={start.error ? start.onRetry : () => setAttempt(attempt + 1)}>
          Try again
        </Button>
      </Failure>
    );
  }
  return (
    <div class="outcome">
      <section aria-label="Result" aria-busy={!isCurrent || progress !== undefined}>
        {results?.value.summary.answer.join(" ")}
        {progress !== undefined && <Busy share={progress}>Simulating…</Busy>}
      </section>
      {played && <Stage runs={played.value} clock={clock} />}
    </div>
  );
}
