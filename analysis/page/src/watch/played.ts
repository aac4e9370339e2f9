import { api } from "../api/client";
import type { CallOptions, Playback, RunSpec } from "../api/types";
import type { PlayedRun } from "../picture/props";

/** A run's playback, unless a result folder has it, with the means to ask for any of its messages. */
export async function play(
  run: RunSpec,
  options?: CallOptions<Playback>,
  recorded?: Playback,
): Promise<PlayedRun> {
  return {
    playback: { ...(recorded ?? (await api.playback(run, options))), messages: undefined },
    messages: (from_s, to_s, signal) => api.messages(run, from_s, to_s, { signal }),
    story: (message, signal) => api.story(run, message, { signal }),
  };
}
