import { computed } from "@preact/signals";
import { useMemo } from "preact/hooks";
import type { Edge, Part, PartId } from "../api/types";
import { Chart } from "../charts/Chart";
import { linesOf } from "../charts/lines";
import { Facts, Notice } from "../design/controls";
import { formatCount, formatInstant, formatRate, formatShare } from "../design/format";
import type { Link } from "../picture/diagram";
import { edgeFrames, peak, traffic } from "../picture/frames";
import { inWords } from "../picture/marks";
import type { Inspection } from "./Inspector";
import { chartsOf, type PartChart } from "./measures";

const MOST_LISTED = 8;

/** The first chart is always shown, and the others only if they are not zero throughout. */
function Charts({
  charts,
  subject,
  shown,
  clock,
  inspected,
}: Inspection & { charts: () => PartChart[]; subject: unknown }) {
  const drawn = useMemo(
    () =>
      charts()
        .map(({ title, format, main, context }) => ({
          title,
          format,
          lines: linesOf(shown, main, context),
        }))
        .filter(({ lines }, i) => i === 0 || lines.some(({ values }) => peak(values) > 0)),
    [subject, shown],
  );
  return (
    <div class="inspector-charts">
      {drawn.map((chart) => (
        <Chart key={chart.title} {...chart} clock={clock} marks={inspected.run.playback.marks} />
      ))}
    </div>
  );
}

export function PartDetails({ part, ...props }: Inspection & { part: Part }) {
  const flag = props.inspected.run.flags?.[part.id];
  return (
    <>
      {flag && <Notice tone="warn">{flag}</Notice>}
      {part.settings.length > 0 && <Facts facts={part.settings} />}
      {props.isSingle && <MessagesHere part={part.id} {...props} />}
      <Charts charts={() => chartsOf(part.kind, [part.id])} subject={part} {...props} />
    </>
  );
}

/** The way to a message's story without a mouse. */
function MessagesHere({ part, inspected, clock, onSelect }: Inspection & { part: PartId }) {
  const names = useMemo(
    () =>
      computed(() => {
        const state = inspected.windows.state.value;
        if (state.kind !== "ready") return "";
        const position = state.messages.parts.indexOf(part);
        const time = clock.time.value;
        const visits = state.messages.tracks.flatMap(({ message, stops }) => {
          const visit = stops.find(
            ([at_s, , at], i) => at === position && (stops[i + 1]?.[0] ?? at_s) >= time,
          );
          return visit ? [{ message, at_s: visit[0] }] : [];
        });
        const first = visits.sort((a, b) => a.at_s - b.at_s).slice(0, 4);
        return [...new Set(first.map(({ message }) => message))].join("\n");
      }),
    [part, inspected],
  ).value;
  if (!names) return null;
  return (
    <section class="inspector-list">
      <h4 class="eyebrow">Messages here, or next</h4>
      {names.split("\n").map((message) => (
        <button key={message} type="button" onClick={() => onSelect({ kind: "message", message })}>
          <span class="clipped">{message}</span>
        </button>
      ))}
    </section>
  );
}

export function GroupDetails({ parts, ...props }: Inspection & { parts: Part[] }) {
  const { playback } = props.inspected.readings;
  const kind = parts[0]?.kind ?? "queue";
  const mean = (frames: number[] = []) => frames.reduce((a, b) => a + b, 0) / playback.frames;
  const [heading, format, measure] =
    kind === "queue"
      ? (["Most ready", formatCount, (id: PartId) => peak(playback.parts[id]?.ready)] as const)
      : kind === "consumer"
        ? ([
            "Busiest",
            formatShare,
            (id: PartId) =>
              mean(playback.parts[id]?.busy) / (mean(playback.parts[id]?.workers) || 1),
          ] as const)
        : ([
            "Most traffic",
            formatRate,
            (id: PartId) => mean(traffic(playback, [id], "from")),
          ] as const);
  const ranked = useMemo(
    () =>
      parts.map((part) => ({ part, value: measure(part.id) })).sort((a, b) => b.value - a.value),
    [parts, playback],
  );
  return (
    <>
      <section class="inspector-list">
        <h4 class="eyebrow">{heading}, over the run</h4>
        {ranked.slice(0, MOST_LISTED).map(({ part, value }) => (
          <button
            key={part.id}
            type="button"
            onClick={() => props.onSelect({ kind: "part", part: part.id })}
          >
            <span class="grow clipped">{part.name}</span>
            <span class="figure muted">{format(value)}</span>
          </button>
        ))}
        {parts.length > MOST_LISTED && (
          <p class="muted small">Search to find the other {parts.length - MOST_LISTED}.</p>
        )}
      </section>
      <h4 class="eyebrow">All together</h4>
      <Charts
        charts={() =>
          chartsOf(
            kind,
            parts.map(({ id }) => id),
          )
        }
        subject={parts}
        {...props}
      />
    </>
  );
}

export function EdgeDetails({ link, ...props }: Inspection & { link: Link }) {
  const { edges } = props.inspected.readings.playback.topology;
  const keys = [...new Set(link.edges.flatMap((i) => edges[i]?.keys.map(({ key }) => key) ?? []))];
  const charts = (): PartChart[] => {
    const ends = new Set([
      ...link.from.parts.map(({ id }) => `from ${id}`),
      ...link.to.parts.map(({ id }) => `to ${id}`),
    ]);
    const isOnLink = ({ from, to, kind }: Edge) =>
      kind === link.kind && ends.has(`from ${from}`) && ends.has(`to ${to}`);
    return [
      {
        title: "Messages",
        format: formatRate,
        main: { label: "messages", of: (playback) => edgeFrames(playback, isOnLink) },
      },
    ];
  };
  const more = keys.length > MOST_LISTED ? `, and ${keys.length - MOST_LISTED} more` : "";
  return (
    <>
      {keys.length > 0 && (
        <Facts
          facts={[[keys.length > 1 ? "Keys" : "Key", keys.slice(0, MOST_LISTED).join(", ") + more]]}
        />
      )}
      <Charts charts={charts} subject={link} {...props} />
    </>
  );
}

export function NodeDetails({ node, ...props }: Inspection & { node: PartId }) {
  const marks = props.inspected.run.playback.marks.filter(({ parts }) => parts.includes(node));
  return (
    <>
      <section class="inspector-list">
        <h4 class="eyebrow">What happens to it</h4>
        {marks.slice(0, 50).map(({ at_s, label }) => (
          <button type="button" onClick={() => props.clock.seek(at_s)}>
            <span class="figure muted">{formatInstant(at_s)}</span>
            <span class="grow">{inWords(label)}</span>
          </button>
        ))}
        {marks.length === 0 && <p class="muted small">Nothing, in this run.</p>}
      </section>
      <Charts charts={() => chartsOf("node", [node])} subject={node} {...props} />
    </>
  );
}
