import { useMemo } from "preact/hooks";
import { useKeys } from "../design/useKeys";
import { drawUp } from "./diagram";
import { Pane } from "./Pane";
import type { PictureProps } from "./props";
import { Readings, scaleOf } from "./readings";
import { Toolbar } from "./Toolbar";
import { Viewpoint } from "./viewpoint";
import "./stage.css";

/** A longer path stays inside its groups. */
const MOST_LIT_APART = 10;

/** One topology with its toolbar. It fills its parent, which must have a height. */
export function Picture({ playback, clock, tools, ...props }: PictureProps) {
  const { topology, selected, highlight, onSelect } = props;
  const viewpoint = useMemo(() => new Viewpoint(), []);
  const lit = highlight && highlight.parts.length <= MOST_LIT_APART ? highlight.parts : [];
  const framing = viewpoint.framing([
    ...lit,
    ...(selected?.kind === "part" ? [selected.part] : []),
  ]);
  const diagram = useMemo(
    () => drawUp(topology, playback, framing),
    [topology, playback, JSON.stringify(framing)],
  );
  const motion = useMemo(() => {
    const readings = playback && new Readings(playback, diagram);
    return readings && { readings, scale: scaleOf([readings]), clock };
  }, [diagram, clock]);
  useKeys({ Escape: selected ? () => onSelect?.(null) : undefined });
  return (
    <div class="picture">
      <Toolbar
        topology={topology}
        diagram={diagram}
        viewpoint={viewpoint}
        tools={tools}
        onFound={(part) => onSelect?.({ kind: "part", part })}
      />
      <Pane {...props} label="Picture" diagram={diagram} viewpoint={viewpoint} motion={motion} />
    </div>
  );
}
