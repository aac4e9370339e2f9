import { useEffect, useMemo, useState } from "preact/hooks";
import type { Messages } from "../api/types";
import { Busy, Button } from "../design/controls";
import { counted, formatInstant } from "../design/format";
import { reducedMotion } from "../design/theme";
import type { Clock } from "./clock";
import type { Diagram, Link } from "./diagram";
import { dotUnit } from "./flows";
import { Pane } from "./Pane";
import type { PictureProps, PlayedRun } from "./props";
import type { Readings, Scale } from "./readings";
import { crossingTime, Singles } from "./singles";
import type { Viewpoint } from "./viewpoint";
import type { MessageWindows, WindowState } from "./windows";

/** A run in the charts. `token` is its colour. */
export interface ColouredRun {
  run: PlayedRun;
  token: string;
}

/** A run that also has a picture. */
export interface ShownRun extends ColouredRun {
  readings: Readings;
  windows: MessageWindows;
}

interface RunPaneProps extends Pick<PictureProps, "selected" | "onSelect" | "flags"> {
  shown: ShownRun;
  isNamed: boolean;
  clock: Clock;
  scale: Scale;
  viewpoint: Viewpoint;
  isSingle: boolean;
  onSingle: () => void;
}

/** The first message to cross a link, and when it gets to the far end. */
function firstAcross({ tracks, parts, from_s }: Messages, diagram: Diagram, link: Link) {
  const isAt = (part: number | undefined, id: string) =>
    diagram.boxOf.get(parts[part ?? -1] ?? "")?.id === id;
  const crossings = tracks.flatMap(({ message, stops }) =>
    stops
      .filter(
        ([at_s, , part], i) =>
          at_s >= from_s && isAt(part, link.to.id) && isAt(stops[i - 1]?.[2], link.from.id),
      )
      .map(([at_s]) => ({ message, at_s })),
  );
  return crossings.sort((a, b) => a.at_s - b.at_s)[0];
}

/** The picture of one run, as flows or as single messages. */
export function RunPane({
  shown,
  isNamed,
  clock,
  scale,
  isSingle,
  onSingle,
  ...props
}: RunPaneProps) {
  const { run, token, readings, windows } = shown;
  const { diagram, playback } = readings;
  const ahead = crossingTime(diagram);
  useEffect(
    () => (isSingle ? windows.follow(clock, ahead) : undefined),
    [windows, clock, isSingle, ahead],
  );

  const state = isSingle ? windows.state.value : undefined;
  const messages = state?.kind === "ready" ? state.messages : undefined;
  const speed = clock.speed.value;
  const motion = useMemo(
    () => ({ readings, scale, clock, singles: messages && new Singles(messages, diagram, speed) }),
    [readings, scale, clock, messages, speed],
  );

  // A dot of a flow stands for many messages, so a click on it picks the next real one on its link.
  const [clicked, setClicked] = useState<Link>();
  useEffect(() => {
    if (!clicked || !messages) return;
    const found = firstAcross(messages, diagram, clicked);
    setClicked(undefined);
    if (!found) return;
    clock.seek(
      Math.max(messages.from_s, found.at_s - (motion.singles?.lead(clicked.to) ?? 0) - 0.4 * speed),
    );
    props.onSelect?.({ kind: "message", message: found.message });
  }, [clicked, messages]);
  const onFlow = (link: Link) => {
    clock.pause();
    onSingle();
    setClicked(link);
  };

  const heading = isNamed && (
    <h3 class="pane-heading row">
      <span class="swatch" style={{ color: `var(--${token})` }} />
      <span class="clipped">{playback.name}</span>
    </h3>
  );
  return (
    <Pane
      {...props}
      label={`Picture of ${playback.name}`}
      topology={playback.topology}
      diagram={diagram}
      motion={motion}
      heading={heading}
      onFlow={(run.messages ?? playback.messages) && onFlow}
    >
      {state && state.kind !== "ready" && (
        <div class="pane-note row">
          <Excuse state={state} clock={clock} />
        </div>
      )}
      <div class="pane-key">
        {messages ? (
          "Each dot is one message. Click one for its story."
        ) : reducedMotion.value ? (
          "A wider line carries more."
        ) : (
          <>
            <span class="pane-key-dot" /> {counted(dotUnit(scale, speed), "message")}
          </>
        )}
      </div>
    </Pane>
  );
}

function Excuse({
  state,
  clock,
}: {
  state: Exclude<WindowState, { kind: "ready" }>;
  clock: Clock;
}) {
  switch (state.kind) {
    case "loading":
      return <Busy>Finding the messages…</Busy>;
    case "crowded":
      return <>There are too many messages to show singly at this speed.</>;
    case "failed":
      return <span class="bad">{state.error}</span>;
    case "elsewhere":
      return (
        <>
          This file has single messages only at {formatInstant(state.messages.from_s)}.
          <Button onClick={() => clock.seek(state.messages.from_s)}>Go there</Button>
        </>
      );
  }
}
