import type { ComponentChildren } from "preact";
import { counted } from "../design/format";
import { Icon } from "../design/Icon";
import { asideOf, kinds, type Box } from "./boxes";
import type { Rectangle } from "./curve";
import type { Status } from "./status";

export const placed = ({ x, y, width, height }: Rectangle) => ({
  left: `${x}px`,
  top: `${y}px`,
  width: `${width}px`,
  height: `${height}px`,
});

interface CardProps {
  box: Box;
  status: Status;
  /** The name of the node that it is on; null while it has none. */
  home?: string | null;
  flag?: string;
  emphasis?: "lit" | "faded" | "target";
  isSelected: boolean;
  onClick: () => void;
  children?: ComponentChildren;
}

/** The text of one box. The canvas draws its gauge. */
export function Card({
  box,
  status,
  home,
  flag,
  emphasis,
  isSelected,
  onClick,
  children,
}: CardProps) {
  const { noun, icon } = kinds[box.kind];
  const isGroup = box.parts.length > 1;
  const name = `${isGroup ? counted(box.parts.length, noun) : noun} ${box.title}`;
  const isLed = box.first.type !== "classic";
  const classes = ["box", `kind-${icon}`, emphasis, isGroup && "group", status.isDown && "down"];
  return (
    <div class={classes.filter(Boolean).join(" ")} style={placed(box)}>
      <button
        type="button"
        class="card"
        data-part={isGroup ? undefined : box.id}
        title={flag ? `${box.title}\n${flag}` : box.title}
        aria-label={[name, status.line, status.alert?.text, flag].filter(Boolean).join(", ")}
        aria-pressed={isSelected}
        onClick={onClick}
      >
        <span class="card-head">
          <Icon name={icon} />
          <strong class="clipped">{box.title}</strong>
          <small>{asideOf(box)}</small>
        </span>
        <span class="card-line clipped">{status.line}</span>
        {box.instances > box.lanes && box.gauge === "lanes" && (
          <span class="card-note">and {counted(box.instances - box.lanes, "more instance")}</span>
        )}
        {status.alert && (
          <span class={`card-alert badge tone-${status.alert.tone}`}>{status.alert.text}</span>
        )}
        {flag && (
          <span class="card-flag tone-warn">
            <Icon name="warning" />
          </span>
        )}
        {home !== undefined && (
          <span class={`card-home badge ${home === null ? "tone-bad" : ""}`}>
            <Icon name={isLed ? "leader" : "node"} />
            <span class="clipped">{home ?? (isLed ? "no leader" : "no node")}</span>
          </span>
        )}
      </button>
      {children}
    </div>
  );
}
