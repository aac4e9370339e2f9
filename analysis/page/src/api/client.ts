// The routes of `brokersim ui`. A call that needs longer answers 202 with its progress, and is asked again.

import type { Api, CallOptions, Failure, Mistake } from "./types";

export class ApiError extends Error implements Failure {
  readonly kind: Failure["kind"];
  readonly mistakes: Mistake[];

  constructor(failure: Failure) {
    super(failure.message);
    this.kind = failure.kind;
    this.mistakes = failure.mistakes ?? [];
  }
}

export function isCancelled(error: unknown): boolean {
  return error instanceof ApiError && error.kind === "cancelled";
}

/** A failure has the status 200, because a browser logs any other as an error of the page. */
interface Reply<Result> {
  result?: Result;
  failure?: Failure;
  progress?: number;
  early?: Result;
}

/** Keeps the jobs of two tabs apart. */
const tab = Math.random().toString(36).slice(2);
const newest = new Map<string, object>();
let unnamedJobs = 0;

async function post<Result>(route: string, body: object): Promise<Reply<Result>> {
  try {
    const response = await fetch(`/ui/${route}`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(body),
    });
    if (response.ok) return (await response.json()) as Reply<Result>;
    return { failure: { kind: "refused", message: await response.text() } };
  } catch {
    return {
      failure: { kind: "offline", message: "brokersim ui has stopped. Start it again to go on." },
    };
  }
}

async function call<Result>(
  route: string,
  body: object,
  options: CallOptions<Result> = {},
): Promise<Result> {
  const job = `${tab} ${options.job ?? String(++unnamedJobs)}`;
  const isNewest = () => newest.get(job) === body;
  const cancel = () => {
    if (isNewest()) void post("cancel", { job });
  };
  newest.set(job, body);
  options.signal?.addEventListener("abort", cancel);
  try {
    let wantsEarly = options.onEarly !== undefined;
    for (;;) {
      const reply = options.signal?.aborted
        ? {}
        : await post<Result>(route, { ...body, job, early: wantsEarly });
      if (!isNewest() || options.signal?.aborted)
        throw new ApiError({ kind: "cancelled", message: "Cancelled." });
      if (reply.failure) throw new ApiError(reply.failure);
      if (reply.result !== undefined) return reply.result;
      options.onProgress?.(reply.progress ?? 0);
      if (reply.early === undefined) continue;
      wantsEarly = false;
      options.onEarly?.(reply.early);
    }
  } finally {
    options.signal?.removeEventListener("abort", cancel);
    if (isNewest()) newest.delete(job);
  }
}

export const api: Api = {
  gallery: () => call("gallery", {}),
  schema: () => call("schema", {}),
  open: (file, options) => call("open", { file }, options),
  save: (request) => call("save", { ...request }),
  check: (run, options) => call("check", { run }, options),
  run: (runs, options) => call("run", { runs }, options),
  playback: (run, options) => call("playback", { run }, options),
  messages: (run, from_s, to_s, options) => call("messages", { run, from_s, to_s }, options),
  story: (run, message, options) => call("story", { run, message }, options),
  route: (run, question, options) => call("route", { run, question }, options),
};
