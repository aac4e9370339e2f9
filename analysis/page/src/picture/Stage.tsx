import { batch, effect, untracked } from "@preact/signals";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { Totals } from "../charts/Totals";
import { Segmented } from "../design/controls";
import { reducedMotion, seriesToken } from "../design/theme";
import { useKeys } from "../design/useKeys";
import { useSize, type Size } from "../design/useSize";
import { Inspector } from "../inspector/Inspector";
import { useClock, type Clock } from "./clock";
import { drawUp } from "./diagram";
import { peak } from "./frames";
import { marksOf } from "./marks";
import type { Selection, StageProps } from "./props";
import { Readings, scaleOf } from "./readings";
import { RunPane, type ShownRun } from "./RunPane";
import { flowSpeed, singleSpeed, speedsAround } from "./speeds";
import { Toolbar } from "./Toolbar";
import { Transport } from "./Transport";
import { fitScale, Viewpoint } from "./viewpoint";
import { MessageWindows } from "./windows";
import "./stage.css";

const details = [
  { value: "flows", label: "Flows" },
  { value: "messages", label: "Single messages" },
] as const;

/** Pictures, the transport, the charts and the inspector, on one cursor. */
export function Stage({ runs, shown: positions, clock: given, flags, tools }: StageProps) {
  const own = useClock();
  const clock = given ?? own;
  const viewpoint = useMemo(() => new Viewpoint(), []);
  const [picked, setPicked] = useState<{ selection: Selection; pane: number }>();
  const selected = picked?.selection;

  const all = runs.map((run, i) => ({ run, token: seriesToken(run.position ?? i) }));
  const pictured = all.filter((_, i) => positions?.includes(i) ?? true).slice(0, 2);
  const [one, two] = pictured.map(({ run }) => run.playback);
  const windows = useMemo(() => pictured.map(({ run }) => new MessageWindows(run)), [one, two]);
  const framing = viewpoint.framing(selected?.kind === "part" ? [selected.part] : []);
  const shown = useMemo(
    () =>
      pictured.map(({ run, token }, i): ShownRun => {
        const diagram = drawUp(run.playback.topology, run.playback, framing);
        return {
          run,
          token,
          readings: new Readings(run.playback, diagram),
          windows: windows[i] ?? new MessageWindows(run),
        };
      }),
    [windows, JSON.stringify(framing)],
  );
  const scale = useMemo(() => scaleOf(shown.map(({ readings }) => readings)), [shown]);

  const end = peak(pictured.map(({ run }) => run.playback.until_s));
  const hasMessages = pictured.every(({ run }) => run.messages ?? run.playback.messages);
  const [isSingle, setSingle] = useDetail(clock, viewpoint, shown, end, hasMessages);
  useKeys({
    m: () => setSingle(!isSingle),
    Escape: picked
      ? () => setPicked(undefined)
      : viewpoint.focus.value.length
        ? () => viewpoint.focusOn([])
        : undefined,
  });
  const select = (pane: number) => (selection: Selection | null) => {
    if (selection?.kind === "message") clock.pause();
    setPicked(selection ? { selection, pane } : undefined);
  };

  const room = useRef<HTMLDivElement>(null);
  const arrangement = arrange(shown, useSize(room));
  const [first] = shown;
  const inspected = picked && (shown[picked.pane] ?? first);
  const marks = useMemo(() => marksOf(shown.map(({ run }) => run.playback)), [windows]);
  return (
    <section ref={room} class="stage panel" aria-label="The run, moving">
      {first && (
        <Toolbar
          topology={first.run.playback.topology}
          diagram={first.readings.diagram}
          viewpoint={viewpoint}
          tools={tools}
          onFound={(part) => select(0)({ kind: "part", part })}
        >
          {hasMessages && (
            <Segmented
              label="Detail"
              value={isSingle ? "messages" : "flows"}
              options={details}
              onValue={(detail) => setSingle(detail === "messages")}
            />
          )}
        </Toolbar>
      )}
      <div>
        <div
          class={`panes ${arrangement.direction}`}
          style={{ "--wanted": `${arrangement.height}px` }}
        >
          {shown.map((each, pane) => (
            <RunPane
              key={pane}
              shown={each}
              isNamed={all.length > 1}
              clock={clock}
              scale={scale}
              viewpoint={viewpoint}
              isSingle={isSingle}
              onSingle={() => setSingle(true)}
              selected={selected}
              onSelect={select(pane)}
              flags={each.run.flags ?? flags}
            />
          ))}
        </div>
        {first && (
          <Transport
            clock={clock}
            speeds={speedsAround(singleSpeed(first.readings, 0), flowSpeed(end))}
            marks={marks}
            warmup_s={first.run.playback.topology.warmup_s}
          />
        )}
      </div>
      <Totals runs={all} marks={marks} clock={clock} />
      {picked && inspected && (
        <Inspector
          selection={picked.selection}
          inspected={inspected}
          shown={shown}
          clock={clock}
          isSingle={isSingle}
          onPane={(pane) => setPicked({ ...picked, pane })}
          onSelect={select(picked.pane)}
          onFocus={(parts) => viewpoint.focusOn(parts)}
        />
      )}
    </section>
  );
}

/** Starts the clock, and gives each degree of detail its speed. Zooming in shows single messages. */
function useDetail(
  clock: Clock,
  viewpoint: Viewpoint,
  shown: ShownRun[],
  end: number,
  hasMessages: boolean,
) {
  const [wanted, setWanted] = useState(false);
  const isSingle = wanted && hasMessages;
  const setSingle = (single: boolean) => {
    const readings = shown[0]?.readings;
    if (!readings || !hasMessages || single === isSingle) return;
    const { playback } = readings;
    const stored = playback.messages;
    const time = clock.time.peek();
    batch(() => {
      if (single && stored && (time < stored.from_s || time > stored.to_s))
        clock.seek(stored.from_s);
      else if (single && time >= end) clock.seek(playback.topology.warmup_s);
      clock.speed.value = single ? singleSpeed(readings, clock.time.peek()) : flowSpeed(end);
    });
    setWanted(single);
  };

  useLayoutEffect(() => {
    const isNew = clock.end.peek() === 0;
    batch(() => {
      if (clock.end.peek() !== end && !isSingle) clock.speed.value = flowSpeed(end);
      clock.end.value = end;
      clock.seek(clock.time.peek());
    });
    if (isNew && end > 0 && !reducedMotion.peek()) clock.play();
  }, [clock, end]);

  const newest = useRef(setSingle);
  newest.current = setSingle;
  useEffect(() => {
    let wasClose = false;
    return effect(() => {
      const isClose = viewpoint.isClose();
      if (isClose !== wasClose) untracked(() => newest.current(isClose));
      wasClose = isClose;
    });
  }, [viewpoint]);
  return [isSingle, setSingle] as const;
}

/** Two pictures stand in a row, unless one above the other shows them much larger. */
function arrange(shown: ShownRun[], { width }: Size) {
  const bounds = {
    width: peak(shown.map(({ readings }) => readings.diagram.bounds.width)),
    height: peak(shown.map(({ readings }) => readings.diagram.bounds.height)),
  };
  const around =
    (shown.length > 1 ? 60 : 44) + (shown[0]?.run.playback.topology.nodes.length ? 64 : 0);
  const tallest = innerHeight * 0.7;
  const inRow = fitScale(bounds, { width: width / shown.length, height: tallest - around });
  const inColumn = fitScale(bounds, { width, height: tallest / shown.length - around });
  const isColumn = inRow < 0.8 && inColumn > 1.15 * inRow;
  const height = Math.min(isColumn ? inColumn : inRow, 1.1) * bounds.height + around;
  return {
    direction: isColumn ? "in-column" : "in-row",
    height: Math.round(isColumn ? height * shown.length : height),
  };
}
