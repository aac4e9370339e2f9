import type { Mark } from "../api/types";
import { Button, Select } from "../design/controls";
import { formatInstant } from "../design/format";
import { useKeys } from "../design/useKeys";
import type { Clock } from "./clock";
import { inWords, markLooks } from "./marks";
import { formatSpeed } from "./speeds";

interface TransportProps {
  clock: Clock;
  speeds: number[];
  marks: Mark[];
  warmup_s: number;
}

/** More marks than this would only be a smear. */
const MOST_MARKS = 200;

/** Play, pause, speed, and the timeline with what happens on it. */
export function Transport({ clock, speeds, marks, warmup_s }: TransportProps) {
  const [end, speed, playing] = [clock.end.value, clock.speed.value, clock.playing.value];
  const options = [...new Set([...speeds, speed])].sort((a, b) => a - b);
  const shift = (steps: number) => () =>
    (clock.speed.value = options[options.indexOf(speed) + steps] ?? speed);
  const skip = (seconds: number) => () => clock.seek(clock.time.value + seconds * speed);
  useKeys({
    " ": () => clock.toggle(),
    ",": skip(-0.5),
    ".": skip(0.5),
    "[": shift(-1),
    "]": shift(1),
  });

  const span = (from: number, to: number) => ({
    left: `${(100 * from) / end}%`,
    width: `${(100 * (Math.min(to, end) - from)) / end}%`,
  });
  return (
    <div class="transport row" role="group" aria-label="Playback">
      <Button
        kind="primary"
        icon={playing ? "pause" : "play"}
        label={playing ? "Pause" : "Play"}
        onClick={() => clock.toggle()}
      />
      <Button kind="quiet" icon="restart" label="Back to the start" onClick={() => clock.seek(0)} />
      <Time clock={clock} />
      <div class="timeline grow">
        <div class="timeline-marks">
          {warmup_s > 0 && (
            <span
              class="timeline-warmup"
              style={span(0, warmup_s)}
              title="Warm-up, which the figures leave out"
            />
          )}
          {marks
            .slice(0, MOST_MARKS)
            .filter(({ at_s }) => at_s < end)
            .map(({ at_s, until_s, kind, label }) => (
              <button
                type="button"
                class={`timeline-mark tone-${markLooks[kind].tone} ${until_s === null ? "moment" : ""}`}
                style={span(at_s, until_s ?? at_s)}
                tabIndex={marks.length > 12 ? -1 : 0}
                title={`${formatInstant(at_s)} ${inWords(label)}`}
                onClick={() => clock.seek(at_s)}
              />
            ))}
        </div>
        <Scrubber clock={clock} />
      </div>
      <Select
        label="Speed"
        value={String(speed)}
        options={options.map((each) => ({ value: String(each), label: formatSpeed(each) }))}
        onValue={(chosen) => (clock.speed.value = Number(chosen))}
      />
    </div>
  );
}

/** Enough decimals for the last to change a few times in a real second. */
const decimalsAt = (speed: number) => Math.max(0, Math.min(6, Math.ceil(0.5 - Math.log10(speed))));

function Time({ clock }: { clock: Clock }) {
  const decimals = decimalsAt(clock.speed.value);
  const end = clock.end.value;
  return (
    <span class="time figure">
      <strong style={{ minWidth: `${formatInstant(end, decimals).length - 0.6}ch` }}>
        {formatInstant(clock.time.value, decimals)}
      </strong>
      <span class="muted"> / {formatInstant(end, end < 10 ? decimals : 0)}</span>
    </span>
  );
}

function Scrubber({ clock }: { clock: Clock }) {
  const [time, end] = [clock.time.value, clock.end.value];
  return (
    <input
      type="range"
      aria-label="Virtual time"
      aria-valuetext={formatInstant(time, end < 10 ? 3 : 0)}
      min={0}
      max={end}
      step="any"
      value={time}
      style={{ "--played": `${(100 * time) / end}%` }}
      onInput={(event) => clock.seek(event.currentTarget.valueAsNumber)}
    />
  );
}
