import { computed } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import type { Mark } from "../api/types";
import { Icon } from "../design/Icon";
import type { Box } from "./boxes";
import { Card, placed } from "./Card";
import type { Diagram, Link } from "./diagram";
import type { Dot } from "./flows";
import { homeAt, marksAt } from "./frames";
import { Links, type ShownLink } from "./Links";
import { inWords, markLooks } from "./marks";
import { Nodes } from "./Nodes";
import type { PictureProps, Selection } from "./props";
import { steadyRate } from "./readings";
import { settingsOf, statusOf } from "./status";
import { useConnecting } from "./useConnecting";
import { timeOf, useScene, type Motion } from "./useScene";
import type { Viewpoint } from "./viewpoint";
import { Viewport } from "./Viewport";
import "./pane.css";

interface PaneProps extends Omit<PictureProps, "playback" | "clock" | "tools"> {
  label: string;
  diagram: Diagram;
  viewpoint: Viewpoint;
  motion?: Motion;
  heading?: ComponentChildren;
  /** A dot of a flow was clicked. By default that selects its link. */
  onFlow?: (link: Link) => void;
}

/** How many real seconds the mark of a moment stays. */
const READING_TIME = 3;

const idsOf = (box: Box) => box.parts.map(({ id }) => id);

function selectionOf(box: Box): Selection {
  return box.parts.length > 1
    ? { kind: "group", parts: idsOf(box) }
    : { kind: "part", part: box.id };
}

/** One diagram, with its nodes and with what is happening now. */
export function Pane(props: PaneProps) {
  const { topology, diagram, motion, selected, highlight, flags, onSelect } = props;
  const connecting = useConnecting(diagram.boxes, props);
  const faded = useMemo(() => {
    const lit = new Set(highlight?.parts.map((id) => diagram.boxOf.get(id)));
    return new Set(highlight ? diagram.boxes.filter((box) => !lit.has(box)) : []);
  }, [diagram, highlight]);
  const scene = useScene(
    diagram,
    motion,
    faded,
    selected?.kind === "message" ? selected.message : undefined,
  );

  const playback = motion?.readings.playback;
  // All that the text shows, as a string: the pane is rendered again only when it changes.
  const shown = useMemo(() => {
    const lingering = () => READING_TIME * (motion?.clock?.speed.value ?? 1);
    const marks = computed(() =>
      motion ? marksAt(motion.readings.playback.marks, timeOf(motion), lingering()) : [],
    );
    const digest = computed(() => {
      const { figures, singles } = scene.value;
      const depths = diagram.boxes.map((box) => [
        figures?.frameOf(box),
        box.gauge === "tank" && singles?.census.get(box)?.waiting,
      ]);
      return JSON.stringify([depths, marks.value]);
    });
    return computed(() => ({
      digest: digest.value,
      marks: marks.peek(),
      time: motion ? (motion.clock?.time.peek() ?? timeOf(motion)) : 0,
    }));
  }, [scene]);
  const { marks, time } = shown.value;
  const { figures, singles } = scene.peek();

  const selectLink = ({ edges }: Link) => {
    const edge = topology.edges[edges[0] ?? -1];
    if (edge) onSelect?.({ kind: "edge", edge });
  };
  const onDot = ({ message, link }: Dot) => {
    if (message !== undefined) onSelect?.({ kind: "message", message });
    else if (link) (props.onFlow ?? selectLink)(link);
  };
  const joins = (link: Link, { from, to }: { from: string; to: string }) =>
    diagram.boxOf.get(from) === link.from && diagram.boxOf.get(to) === link.to;
  const links = diagram.links.map((link): ShownLink => {
    const rate =
      motion &&
      playback &&
      steadyRate(motion.readings.rate(link), figures?.frameOf(link.from) ?? 0, playback.frame_s);
    const isSelected =
      selected?.kind === "edge" && selected.edge.kind === link.kind && joins(link, selected.edge);
    const isLit = isSelected || highlight?.edges.some((edge) => joins(link, edge));
    return {
      link,
      rate,
      share: rate ? rate / motion.scale.rate : 0,
      emphasis: isLit ? "lit" : highlight ? "faded" : undefined,
    };
  });
  const emphasisOf = (box: Box) => {
    if (connecting.from)
      return connecting.isTarget(box) ? "target" : connecting.from.id === box.id ? "lit" : "faded";
    return faded.has(box) ? "faded" : highlight ? "lit" : undefined;
  };
  const homeOf = (box: Box) => {
    const id =
      box.parts.length > 1 ? undefined : playback ? homeAt(playback, box.id, time) : box.first.node;
    return (
      id &&
      (topology.nodes.length > 1 ? topology.nodes.find((node) => node.id === id)?.name : undefined)
    );
  };
  const selectedPart =
    selected?.kind === "part"
      ? selected.part
      : selected?.kind === "group"
        ? selected.parts[0]
        : undefined;
  const selectedBox = diagram.boxOf.get(selectedPart ?? "");

  return (
    <div class="pane">
      {props.heading}
      <div class="pane-view">
        <Viewport
          label={props.label}
          bounds={diagram.bounds}
          viewpoint={props.viewpoint}
          selected={selectedBox?.id}
          scene={scene}
          onDot={onDot}
          onBackground={() => (connecting.from ? connecting.finish(undefined) : onSelect?.(null))}
        >
          {diagram.sites.map((site) => (
            <div key={site.name} class="site eyebrow clipped" style={placed(site)}>
              {site.name}
            </div>
          ))}
          {diagram.boxes.map((box) => (
            <Card
              key={box.id}
              box={box}
              status={
                figures
                  ? statusOf(
                      box,
                      figures.readings,
                      figures.frameOf(box),
                      marks,
                      singles?.census.get(box),
                    )
                  : settingsOf(box)
              }
              home={homeOf(box)}
              flag={
                flags &&
                idsOf(box)
                  .map((id) => flags[id])
                  .find(Boolean)
              }
              emphasis={emphasisOf(box)}
              isSelected={selectedBox === box}
              onClick={() =>
                connecting.from ? connecting.finish(box.id) : onSelect?.(selectionOf(box))
              }
            >
              {connecting.handle(box)}
            </Card>
          ))}
          <Links links={links} onClick={selectLink} />
          {connecting.line}
        </Viewport>
        <Happenings marks={marks} />
        {connecting.from && (
          <div class="pane-note" role="status">
            Choose what {connecting.from.title} leads to, or press Esc.
          </div>
        )}
        {props.children}
      </div>
      {topology.nodes.length > 0 && (
        <Nodes
          topology={topology}
          playback={playback}
          time={time}
          marks={marks}
          selected={selectedPart}
          onSelect={(part) => onSelect?.({ kind: "part", part })}
        />
      )}
    </div>
  );
}

const MOST_HAPPENINGS = 3;

function Happenings({ marks }: { marks: Mark[] }) {
  return (
    <div class="happenings" role="log" aria-label="What is happening">
      {marks.slice(-MOST_HAPPENINGS).map(({ kind, label, at_s }) => (
        <div key={`${at_s} ${label}`} class={`happening tone-${markLooks[kind].tone}`}>
          <Icon name={markLooks[kind].icon} />
          <span class="clipped">{inWords(label)}</span>
        </div>
      ))}
      {marks.length > MOST_HAPPENINGS && (
        <div class="happening muted">and {marks.length - MOST_HAPPENINGS} more</div>
      )}
    </div>
  );
}
