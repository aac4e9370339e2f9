// A slider for each number that the simulator says can make a difference.

import { useState } from "preact/hooks";
import type { Knob, Part, Topology } from "../api/types";
import { Select, Slider } from "../design/controls";
import { formatNumber, formatRate, formatShare } from "../design/format";
import { Icon } from "../design/Icon";
import { stopsOf } from "./change";

/** How many parts have their sliders shown before one is asked for. */
const FIRST_PARTS = 4;

const LABELS = {
  rate: "Rate",
  count: "Instances",
  concurrency: "Workers in each",
  prefetch: "Prefetch",
  load: "Load",
};

function labelOf({ kind, path }: Knob): string {
  return path.includes(".framework.") ? path.slice(path.lastIndexOf(".") + 1) : LABELS[kind];
}

function textOf({ kind }: Knob, value: number): string {
  if (kind === "prefetch" && value === 0) return "no limit";
  return kind === "rate"
    ? formatRate(value)
    : kind === "load"
      ? formatShare(value)
      : formatNumber(value);
}

/** "prefetch 1", to name a run by. */
export function wordsOf(knob: Knob, value: number): string {
  const label = labelOf(knob);
  return knob.kind === "concurrency" && label === LABELS.concurrency
    ? `concurrency ${value}`
    : `${label === LABELS[knob.kind] ? label.toLowerCase() : label} ${textOf(knob, value)}`;
}

interface KnobsProps {
  topology: Topology;
  values: Record<string, number>;
  onValue: (path: string, value: number) => void;
}

export function Knobs({ topology, values, onValue }: KnobsProps) {
  const [asked, setAsked] = useState<string[]>([]);
  const ofKind = (kind: string) =>
    topology.parts.filter((part) => part.kind === kind && part.knobs.length > 0);
  const shownOf = (parts: Part[]) =>
    parts.filter(
      ({ id, knobs }, index) =>
        index < FIRST_PARTS || asked.includes(id) || knobs.some(({ path }) => path in values),
    );
  const shown = [...shownOf(ofKind("consumer")), ...shownOf(ofKind("producer"))];
  const others = [...ofKind("consumer"), ...ofKind("producer")].filter(
    (part) => !shown.includes(part),
  );

  const slider = (knob: Knob, part?: Part) => {
    const readsStream = topology.edges.some(
      ({ from, to }) =>
        to === part?.id && topology.parts.some(({ id, type }) => id === from && type === "stream"),
    );
    const value = values[knob.path] ?? knob.value;
    const stops = stopsOf(knob, readsStream);
    if (!stops.includes(value)) stops.push(value);
    const isChanged = value !== knob.value;
    return (
      <div key={knob.path} class={isChanged ? "knob changed" : "knob"}>
        <Slider
          label={labelOf(knob)}
          text={
            isChanged ? `${textOf(knob, knob.value)} → ${textOf(knob, value)}` : textOf(knob, value)
          }
          min={0}
          max={stops.length - 1}
          value={stops.indexOf(value)}
          onValue={(index) => onValue(knob.path, stops[index] ?? knob.value)}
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
            <span class="clipped">{part.name}</span>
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
