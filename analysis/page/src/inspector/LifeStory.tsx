import type { Messages, Story, StopState } from "../api/types";
import { useRequest } from "../app/useRequest";
import { Busy, Notice } from "../design/controls";
import { counted, formatDuration, formatInstant } from "../design/format";
import type { Inspection } from "./Inspector";

const sentences: Record<StopState, string> = {
  waiting: "Waits in",
  sent: "Sent by",
  routed: "Routed by",
  ready: "Enqueued in",
  buffered: "Waits in the buffer of",
  handling: "Taken up by a worker of",
  failed: "Fails in",
  done: "Completed by",
  stored: "Stored in",
  forwarded: "Forwarded by",
  "dead-lettered": "Dead-lettered by",
  dropped: "Dropped by",
  lost: "Lost in",
};

/** A file has no simulator behind it, so its stories are told from the tracks that it holds. */
function storyFromTracks(message: string, messages: Messages | undefined): Story {
  const stops =
    messages?.tracks.flatMap((track) => (track.message === message ? track.stops : [])) ?? [];
  const steps = stops.map(([at_s, state, position]) => {
    const part = messages?.parts[position] ?? "";
    return {
      at_s,
      event: state,
      part,
      text: `${sentences[state]} ${part.slice(part.indexOf(".") + 1)}`,
    };
  });
  // Copies of one message share their first stops.
  const distinct = [...new Map(steps.map((step) => [`${step.at_s} ${step.text}`, step])).values()];
  return { message, steps: distinct.sort((a, b) => a.at_s - b.at_s), more: 0 };
}

const troubles =
  /fail|lost|drop|dead|expired|reject|discard|unroutable|nack|wiped|timeout|limit|interrupted/;

/** Each step of one message, with the time between steps. A click moves the cursor there. */
export function LifeStory({
  message,
  inspected: { run },
  clock,
}: Inspection & { message: string }) {
  const { value, error, pending } = useRequest(
    (signal) =>
      run.story?.(message, signal) ??
      Promise.resolve(storyFromTracks(message, run.playback.messages)),
    [run.playback, message],
  );
  if (error) return <Notice tone="bad">{error.message}</Notice>;
  if (!value || pending) return <Busy>Following it…</Busy>;
  const { steps, more } = value;
  const [first, last] = [steps[0], steps.at(-1)];
  if (!first || !last) return <p class="muted small">It does not appear in {run.playback.name}.</p>;
  const longest = Math.max(...steps.map(({ at_s }, i) => at_s - (steps[i - 1] ?? first).at_s));
  return (
    <>
      <p class="muted small">
        From {formatInstant(first.at_s, 3)}, over {formatDuration(last.at_s - first.at_s)}.
      </p>
      <ol class="story">
        {steps.map(({ at_s, event, text }, i) => {
          const gap = at_s - (steps[i - 1] ?? first).at_s;
          return (
            <li class={troubles.test(event) ? "troubled" : ""}>
              <button
                type="button"
                title={`Go to ${formatInstant(at_s, 3)}`}
                onClick={() => clock.seek(at_s)}
              >
                <span class={gap === longest ? "figure longest" : "figure"}>
                  {gap > 0 && `+${formatDuration(gap)}`}
                </span>
                <span>{text}</span>
              </button>
            </li>
          );
        })}
      </ol>
      {more > 0 && (
        <p class="muted small">{counted(more, "later step is", "later steps are")} left out.</p>
      )}
    </>
  );
}
