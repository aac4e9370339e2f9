import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { PartId } from "../api/types";
import { Button, Select } from "../design/controls";
import { counted } from "../design/format";
import { Icon, type IconName } from "../design/Icon";
import { kinds } from "../picture/boxes";
import type { Clock } from "../picture/clock";
import type { Selection } from "../picture/props";
import type { ShownRun } from "../picture/RunPane";
import { EdgeDetails, GroupDetails, NodeDetails, PartDetails } from "./details";
import { LifeStory } from "./LifeStory";
import "./inspector.css";

export interface Inspection {
  /** The run that was clicked. The charts show all of `shown`. */
  inspected: ShownRun;
  shown: ShownRun[];
  clock: Clock;
  isSingle: boolean;
  onSelect: (selection: Selection | null) => void;
}

interface InspectorProps extends Inspection {
  selection: Selection;
  onPane: (pane: number) => void;
  onFocus: (parts: PartId[]) => void;
}

interface Contents {
  icon: IconName;
  kind: string;
  title: string;
  /** The parts whose flow can be shown alone. */
  flow?: PartId[];
  body: ComponentChildren;
}

function contentsOf(selection: Selection, props: Inspection): Contents {
  const { playback, diagram } = props.inspected.readings;
  const { parts, nodes } = playback.topology;
  const absent = (title: string): Contents => ({
    icon: "info",
    kind: "absent",
    title,
    body: <p class="muted small">{playback.name} does not have it.</p>,
  });
  switch (selection.kind) {
    case "message":
      return {
        icon: "message",
        kind: "message",
        title: selection.message,
        body: <LifeStory message={selection.message} {...props} />,
      };
    case "edge": {
      const [from, to] = [
        diagram.boxOf.get(selection.edge.from),
        diagram.boxOf.get(selection.edge.to),
      ];
      const link = diagram.links.find(
        (each) => each.from === from && each.to === to && each.kind === selection.edge.kind,
      );
      if (!link) return absent("This link");
      return {
        icon: "right",
        kind: link.kind,
        title: `${link.from.title} → ${link.to.title}`,
        body: <EdgeDetails link={link} {...props} />,
      };
    }
    case "group": {
      const box = diagram.boxOf.get(selection.parts[0] ?? "");
      if (!box) return absent("This group");
      const { icon, noun } = kinds[box.kind];
      const flow = box.parts.map(({ id }) => id);
      return {
        icon,
        kind: counted(flow.length, noun),
        title: box.title,
        flow,
        body: <GroupDetails parts={box.parts} {...props} />,
      };
    }
    case "part": {
      const node = nodes.find(({ id }) => id === selection.part);
      if (node)
        return {
          icon: "node",
          kind: "node",
          title: node.name,
          body: <NodeDetails node={node.id} {...props} />,
        };
      const part = parts.find(({ id }) => id === selection.part);
      if (!part) return absent(selection.part);
      const { icon, noun } = kinds[part.kind];
      return {
        icon,
        kind: noun,
        title: part.name,
        flow: [part.id],
        body: <PartDetails part={part} {...props} />,
      };
    }
  }
}

/** Opened by the keyboard, the panel takes the focus, and gives it back when it closes. */
function useKeyboardFocus(title: string) {
  const panel = useRef<HTMLElement>(null);
  const opener = useRef<HTMLElement | null>(null);
  useLayoutEffect(() => {
    const active = document.activeElement;
    if (!(active instanceof HTMLElement) || !active.matches(":focus-visible, body")) return;
    if (active !== document.body && !panel.current?.contains(active)) opener.current = active;
    panel.current?.focus({ preventScroll: true });
  }, [title]);
  useLayoutEffect(
    () => () => {
      if (panel.current?.contains(document.activeElement))
        opener.current?.focus({ preventScroll: true });
    },
    [],
  );
  return panel;
}

/** The panel beside the picture, about whatever was clicked. */
export function Inspector({ selection, onPane, onFocus, ...props }: InspectorProps) {
  const { icon, kind, title, flow, body } = contentsOf(selection, props);
  const { shown, inspected } = props;
  const panel = useKeyboardFocus(title);
  return (
    <aside ref={panel} tabIndex={-1} class="inspector" aria-label={`About ${title}`}>
      <header class="row">
        <span class={`kind-icon kind-${icon}`}>
          <Icon name={icon} />
        </span>
        <div class="grow" role="status">
          <div class="eyebrow">{kind}</div>
          <h3>{title}</h3>
        </div>
        {flow && (
          <Button
            kind="quiet"
            icon="focus"
            label="Show only its flow"
            onClick={() => onFocus(flow)}
          />
        )}
        <Button kind="quiet" icon="close" label="Close" onClick={() => props.onSelect(null)} />
      </header>
      <div key={title} class="inspector-body stack">
        {shown.length > 1 && (
          <Select
            label="Run"
            value={String(shown.indexOf(inspected))}
            options={shown.map(({ run }, i) => ({
              value: String(i),
              label: `In ${run.playback.name}`,
            }))}
            onValue={(pane) => onPane(Number(pane))}
          />
        )}
        {body}
      </div>
    </aside>
  );
}
