import { useEffect, useState } from "preact/hooks";

export interface Request<T> {
  /** The newest answer. It stays while the next one is awaited. */
  value?: T;
  error?: Error;
  pending: boolean;
  retry: () => void;
}

/** Asks again whenever one of `inputs` changes, and aborts the request that this outdates. */
export function useRequest<T>(
  ask: (signal: AbortSignal) => Promise<T>,
  inputs: readonly unknown[],
): Request<T> {
  const [state, setState] = useState<Omit<Request<T>, "retry">>({ pending: true });
  const [attempt, setAttempt] = useState(0);
  useEffect(() => {
    const request = new AbortController();
    const settle = (outcome: { value: T } | { error: Error }) => {
      if (!request.signal.aborted) setState({ ...outcome, pending: false });
    };
    setState(({ value }) => ({ value, pending: true }));
    ask(request.signal).then(
      (value) => settle({ value }),
      (error: unknown) =>
        settle({ error: error instanceof Error ? error : new Error(String(error)) }),
    );
    return () => request.abort();
  }, [...inputs, attempt]);
  return { ...state, retry: () => setAttempt(attempt + 1) };
}
