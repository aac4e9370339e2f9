import { computed, effect } from "@preact/signals";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import uPlot from "uplot";
import type { Mark } from "../api/types";
import { formatInstant } from "../design/format";
import { colour, theme } from "../design/theme";
import { useSize } from "../design/useSize";
import type { Clock } from "../picture/clock";
import { markLooks } from "../picture/marks";
import "uplot/dist/uPlot.min.css";
import "./charts.css";

export interface Line {
  label: string;
  /** The design token of its colour. */
  token: string;
  /** One for each frame. A null is a gap, and what is missing at the end is zero. */
  values: readonly (number | null)[];
  frame_s: number;
  frames: number;
  /** A line that only gives the context, such as what was offered beside what was done. */
  isDashed?: boolean;
}

interface ChartProps {
  title: string;
  lines: Line[];
  format: (value: number | null) => string;
  /** Its cursor is drawn, and can be dragged. Without one, the legend shows the last values. */
  clock?: Clock;
  marks?: readonly Mark[];
  /** The time at which the first frame begins. */
  start_s?: number;
}

const MINUTE = 60;
const HOUR = 3600;
const DAY = 86400;
const timeSteps = [
  ...[1e-3, 1e-2, 0.1].flatMap((power) => [power, 2 * power, 5 * power]),
  ...[1, MINUTE].flatMap((unit) => [1, 2, 5, 10, 15, 30].map((count) => count * unit)),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
  ...[1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 5000, 50000].map((count) => count * DAY),
];

const valueSteps = Array.from({ length: 20 }, (_, i) =>
  [1, 2, 5].map((digit) => Number(`${digit}e${i - 6}`)),
).flat();

function tick(seconds: number, step: number): string {
  if (step >= DAY) return `${Math.round(seconds / DAY)} d`;
  if (step >= HOUR) return `${Math.round(seconds / HOUR)} h`;
  return formatInstant(seconds, Math.max(0, Math.ceil(-Math.log10(step) - 1e-9)));
}

const valueAt = ({ values }: Line, frame: number) =>
  frame < values.length ? (values[frame] ?? null) : 0;

function dataOf(lines: Line[], start_s: number): uPlot.AlignedData {
  return uPlot.join(
    lines.map((line) => {
      const frames = Array.from({ length: line.frames }, (_, i) => i);
      return [
        frames.map((i) => start_s + (i + 0.5) * line.frame_s),
        frames.map((i) => valueAt(line, i)),
      ];
    }),
  );
}

/** A line alone cannot show a value between two gaps. */
function isolatedPoints(plot: uPlot, series: number): number[] {
  const values = [...(plot.data[series] ?? [])];
  return values.flatMap((value, i) =>
    value != null && values[i - 1] === null && values[i + 1] === null ? [i] : [],
  );
}

function shade(plot: uPlot, marks: readonly Mark[]) {
  const { ctx: pen, bbox } = plot;
  const xOf = (time: number) =>
    Math.max(bbox.left, Math.min(plot.valToPos(time, "x", true), bbox.left + bbox.width));
  for (const { at_s, until_s, kind } of marks) {
    const { tone } = markLooks[kind];
    pen.fillStyle = colour(
      until_s === null ? "line-strong" : tone === "info" ? "sunken" : `${tone}-soft`,
    );
    pen.fillRect(
      xOf(at_s),
      bbox.top,
      Math.max(devicePixelRatio, xOf(until_s ?? at_s) - xOf(at_s)),
      bbox.height,
    );
  }
}

function optionsOf({
  lines,
  format,
  marks = [],
  start_s = 0,
}: ChartProps): Omit<uPlot.Options, "width" | "height"> {
  const end = start_s + Math.max(...lines.map(({ frames, frame_s }) => frames * frame_s));
  const axis = {
    stroke: colour("muted"),
    font: '11px "Inter Variable", system-ui, sans-serif',
    ticks: { show: false },
  };
  return {
    legend: { show: false },
    cursor: { show: false },
    padding: [8, 16, 0, 0],
    scales: {
      x: { time: false, range: [start_s, end] },
      y: { range: (_plot, _low, high) => [0, high > 0 ? high * 1.08 : 1] },
    },
    axes: [
      {
        ...axis,
        size: 22,
        gap: 5,
        space: 64,
        grid: { show: false },
        incrs: timeSteps,
        values: (_plot, ticks, _axis, _space, step) => ticks.map((each) => tick(each, step)),
      },
      {
        ...axis,
        size: 54,
        gap: 6,
        space: 24,
        incrs: valueSteps,
        grid: { stroke: colour("line"), width: 1 },
        values: (_plot, ticks) => ticks.map((each) => (each ? format(each) : "0")),
      },
    ],
    series: [
      {},
      ...lines.map(({ token, isDashed }) => ({
        stroke: colour(token),
        width: isDashed ? 1 : 1.5,
        dash: isDashed ? [3 * devicePixelRatio, 3 * devicePixelRatio] : undefined,
        points: { show: false, filter: isolatedPoints, size: 4, fill: colour(token) },
      })),
    ],
    hooks: { drawClear: [(plot) => shade(plot, marks)] },
  };
}

function addCursor(plot: uPlot, clock: Clock): () => void {
  const cursor = plot.over.appendChild(document.createElement("div"));
  cursor.className = "chart-cursor";
  plot.over.onpointerdown = plot.over.onpointermove = (event) => {
    if (event.type === "pointerdown") plot.over.setPointerCapture(event.pointerId);
    if (plot.over.hasPointerCapture(event.pointerId)) clock.seek(plot.posToVal(event.offsetX, "x"));
  };
  plot.over.classList.add("seekable");
  return effect(() => {
    cursor.style.left = `${Math.min(100, (100 * clock.time.value) / endOf(plot))}%`;
  });
}

const endOf = (plot: uPlot) => {
  const times = plot.data[0];
  return (times[0] ?? 0) + (times[times.length - 1] ?? 1);
};

/** Lines over virtual time. Give it the same `lines` for as long as they do not change. */
export function Chart(props: ChartProps) {
  const { title, lines, clock, start_s = 0 } = props;
  const area = useRef<HTMLDivElement>(null);
  const { width, height } = useSize(area);
  useLayoutEffect(() => {
    if (!area.current || !width || lines.length === 0) return;
    const plot = new uPlot(
      { ...optionsOf(props), width, height },
      dataOf(lines, start_s),
      area.current,
    );
    const stop = clock && addCursor(plot, clock);
    return () => {
      stop?.();
      plot.destroy();
    };
  }, [lines, clock, width, height, theme.value]);
  return (
    <figure class="chart">
      <figcaption>
        <strong>{title}</strong>
        <span class="chart-readings">
          {lines.map((line) => (
            <Reading {...props} line={line} />
          ))}
        </span>
      </figcaption>
      <div ref={area} class="chart-area" aria-hidden="true" />
    </figure>
  );
}

function Reading({ line, format, clock, lines }: ChartProps & { line: Line }) {
  const text = useMemo(
    () =>
      computed(() => {
        const frame = clock ? Math.floor(clock.time.value / line.frame_s) : Infinity;
        return format(valueAt(line, Math.min(frame, line.frames - 1)));
      }),
    [line, clock, format],
  );
  return (
    <span class="chart-reading" title={line.label}>
      {lines.length > 1 && (
        <span
          class={line.isDashed ? "swatch dashed" : "swatch"}
          style={{ color: `var(--${line.token})` }}
        />
      )}
      {lines.length > 1 && <span class="muted clipped">{line.label}</span>}
      <span class="figure">{text}</span>
    </span>
  );
}
