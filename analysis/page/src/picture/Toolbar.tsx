import type { ComponentChildren } from "preact";
import type { Part, PartId, Topology } from "../api/types";
import { Button } from "../design/controls";
import { counted } from "../design/format";
import { useKeys } from "../design/useKeys";
import type { Diagram } from "./diagram";
import { Search } from "./Search";
import type { Viewpoint } from "./viewpoint";

interface ToolbarProps {
  topology: Topology;
  diagram: Diagram;
  viewpoint: Viewpoint;
  onFound: (part: PartId) => void;
  /** Controls at the left, and before the search. */
  tools?: ComponentChildren;
  children?: ComponentChildren;
}

/** Past this many parts, one box for each can neither be read nor laid out at once. */
const MOST_UNGROUPED = 150;
/** A picture of so few parts is clear as it is, so a search does not narrow it. */
const FEW = 12;

export function Toolbar({ topology, diagram, viewpoint, onFound, tools, children }: ToolbarProps) {
  const zoomIn = () => viewpoint.zoomBy(1.4);
  const zoomOut = () => viewpoint.zoomBy(1 / 1.4);
  useKeys({ "+": zoomIn, "=": zoomIn, "-": zoomOut, "0": () => viewpoint.fit() });

  const show = (parts: Part[]) => {
    const [first] = parts;
    const box = diagram.boxOf.get(first?.id ?? "");
    if (topology.parts.length > FEW || parts.length > 1 || !box)
      viewpoint.focusOn(parts.map(({ id }) => id));
    if (first && parts.length === 1) onFound(first.id);
  };
  const focus = topology.parts.filter(({ id }) => viewpoint.focus.value.includes(id));
  const isGrouped = diagram.boxes.length < diagram.boxOf.size;
  const ungrouped = viewpoint.ungrouped.value;
  return (
    <div class="toolbar row wrap">
      <div class="toolbar-start row wrap">
        {tools}
        {focus.length > 0 && (
          <Button
            icon="close"
            aria-pressed
            title="Show everything"
            onClick={() => viewpoint.focusOn([])}
          >
            <span class="clipped">
              Flow of {focus.length > 1 ? counted(focus.length, "part") : focus[0]?.name}
            </span>
          </Button>
        )}
      </div>
      {children}
      <Search parts={topology.parts} onChoose={show} />
      <div class="toolbar-zoom">
        {(ungrouped || (isGrouped && diagram.boxOf.size <= MOST_UNGROUPED)) && (
          <Button
            kind="quiet"
            icon="layers"
            label="Group what is alike"
            aria-pressed={!ungrouped}
            onClick={() => (viewpoint.ungrouped.value = !ungrouped)}
          />
        )}
        <Button kind="quiet" icon="minus" label="Zoom out" onClick={zoomOut} />
        <Button kind="quiet" icon="plus" label="Zoom in" onClick={zoomIn} />
        <Button kind="quiet" icon="fit" label="Fit the picture" onClick={() => viewpoint.fit()} />
      </div>
    </div>
  );
}
