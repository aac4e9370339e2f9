// A slider for each number that the simulator says can make a difference.

import { useMemo, useState } from "preact/hooks";
import type { Knob, Part, Topology } from "../api/types";
import { Select, Slider } from "../design/controls";
import { formatNumber, formatRate, formatShare } from "../design/format";
import { Icon } from "../design/Icon";
import { type Change, knobsOf, stopsOf, valueOf } from "./change";

/**
 * How many consumers, and how many producers, have their sliders shown before another is asked for.
 */
const FIRST_PARTS = 3;

const LABELS = {
  rate: "Rate",
  count: "Instances",
  concurrency: "Workers in each",
  prefetch: "Prefetch",
  load: "Load",
};

function textOf({ kind }: Knob, value: number): string {
  if (kind === "prefetch" && value === 0) return "no limit";
  if (kind === "rate") return formatRate(value);
  return kind === "load" ? formatShare(value) : formatNumber(value);
}

/** "prefetch 1", to name a run by. */
export function wordsOf(knob: Knob, value: number): string {
  if (knob.kind === "count" && !knob.label) return `count ${value}`;
  return `${knob.label ?? knob.kind} ${textOf(knob, value)}`;
}

interface KnobsProps {
  /** Without the change, and under its policies. */
  own: Topology;
  topology: Topology;
  change: Change;
  onValue: (knob: Knob, value: number) => void;
}

export function Knobs({ own, topology, change, onValue }: KnobsProps) {
  const [asked, setAsked] = useState<string[]>([]);
  const starts = useMemo(
    () => new Map(knobsOf(own).map(({ path, value }) => [path, value])),
    [own],
  );
  const clients = ["consumer", "producer"].map((kind) =>
    topology.parts.filter((part) => part.kind === kind && part.knobs.length > 0),
  );
  const shown = clients.flatMap((parts) =>
    parts.filter(
      ({ id, knobs }, index) =>
        index < FIRST_PARTS || asked.includes(id) || knobs.some(({ path }) => path in change.knobs),
    ),
  );
  const others = clients.flat().filter((part) => !shown.includes(part));

  const slider = (knob: Knob, part?: Part) => {
    const isStream = (id: string) =>
      topology.parts.some((other) => other.id === id && other.type === "stream");
    const readsStream = topology.edges.some(({ from, to }) => to === part?.id && isStream(from));
    const [start, value] = [starts.get(knob.path) ?? knob.value, valueOf(knob, change)];
    const stops = stopsOf({ ...knob, value: start }, value, readsStream);
    return (
      <div
        key={knob.path}
        class={value === start ? "knob" : "knob changed"}
        style={{ "--start": stops.indexOf(start) / (stops.length - 1) }}
      >
        <Slider
          label={knob.label ?? LABELS[knob.kind]}
          text={
            value === start
              ? textOf(knob, value)
              : `${textOf(knob, start)} → ${textOf(knob, value)}`
          }
          min={0}
          max={stops.length - 1}
          value={stops.indexOf(value)}
          onValue={(index) => onValue(knob, stops[index] ?? start)}
        />
      </div>
    );
  };

  return (
    <>
      {topology.knobs.length > 0 && (
        <section aria-label="All traffic">{topology.knobs.map((knob) => slider(knob))}</section>
      )}
      {shown.map((part) => (
        <section key={part.id} aria-label={`${part.kind} ${part.name}`}>
          <h3 class="row">
            <span class="row" style={{ color: `var(--${part.kind})` }}>
              <Icon name={part.kind === "producer" ? "producer" : "consumer"} />
            </span>
            {part.name}
            <span class="muted small">{part.kind}</span>
          </h3>
          {part.knobs.map((knob) => slider(knob, part))}
        </section>
      ))}
      {others.length > 0 && (
        <section>
          <Select
            label="Sliders for another part"
            value=""
            options={[
              { value: "", label: `${formatNumber(others.length)} more…` },
              ...others.map(({ id, name, kind }) => ({ value: id, label: `${name} (${kind})` })),
            ]}
            onValue={(id) => setAsked([...asked, id])}
          />
        </section>
      )}
    </>
  );
}
