import { api } from "../api/client";
import type { CallOptions, Playback, RunSpec } from "../api/types";
import type { PlayedRun } from "../picture/props";

/** Fetches a run's playback, with the means to ask for its single messages. */
export async function play(run: RunSpec, options?: CallOptions<Playback>): Promise<PlayedRun> {
  return {
    playback: await api.playback(run, options),
    messages: (from_s, to_s, signal) => api.messages(run, from_s, to_s, { signal }),
    story: (message, signal) => api.story(run, message, { signal }),
  };
}
