// Runs a what-if. Whatever comes back says which runs it is of, so that an old answer is never
// taken for the new one.

import { useEffect, useState } from "preact/hooks";
import { api } from "../api/client";
import type { Results, RunSpec } from "../api/types";
import type { PlayedRun } from "../picture/props";
import { play } from "../watch/played";

/** While a slider moves, only the figures are made. */
const PAUSE_BEFORE_PLAYBACK_MS = 200;

interface Of<Value> {
  runs: RunSpec[];
  value: Value;
}

export interface Comparison {
  results?: Of<Results>;
  played?: Of<PlayedRun[]>;
  /**
   * Set once the newest runs have proved long, and until they end. Any results are then of their
   * first replications.
   */
  progress?: number;
  error?: Error;
}

/** `runs` must be the same array for as long as it means the same. */
export function useComparison(runs: RunSpec[] | undefined, attempt: number): Comparison {
  const [state, setState] = useState<Comparison>({});
  useEffect(() => {
    if (!runs) return undefined;
    const request = new AbortController();
    const { signal } = request;
    const update = (change: (old: Comparison) => Comparison) => {
      if (!signal.aborted) setState((old) => ({ ...old, ...change(old) }));
    };
    const own = <Value>(known?: Of<Value>) => (known?.runs === runs ? known : undefined);
    const compare = async () => {
      update(() => ({ error: undefined, progress: undefined }));
      const value = await api.run(runs, {
        signal,
        job: "what-if",
        onProgress: (progress) => update((old) => ({ progress, results: own(old.results) })),
        onEarly: (early) => update(() => ({ results: { runs, value: early } })),
      });
      update(() => ({ progress: undefined, results: { runs, value } }));
      await new Promise((resume) => setTimeout(resume, PAUSE_BEFORE_PLAYBACK_MS));
      const played = await Promise.all(runs.map((run) => play(run, { signal })));
      update(() => ({ played: { runs, value: played } }));
    };
    compare().catch((error: unknown) =>
      update((old) => ({
        error: error as Error,
        progress: undefined,
        played: undefined,
        results: old.progress === undefined ? own(old.results) : undefined,
      })),
    );
    return () => request.abort();
  }, [runs, attempt]);
  return state;
}
