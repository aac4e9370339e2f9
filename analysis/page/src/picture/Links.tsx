import { formatRate } from "../design/format";
import { placed } from "./Card";
import type { Link } from "./diagram";
import { detours } from "./grouping";

export interface ShownLink {
  link: Link;
  /** Messages a second now, and its share of the busiest link's. Absent in a still picture. */
  rate?: number;
  share: number;
  emphasis?: "lit" | "faded";
}

function arrowhead({ curve }: Link): string {
  const [tip, back] = [curve.at(curve.length), curve.at(curve.length - 5)];
  const degrees = (Math.atan2(tip.y - back.y, tip.x - back.x) * 180) / Math.PI;
  return `translate(${tip.x} ${tip.y}) rotate(${degrees})`;
}

export function Links({ links, onClick }: { links: ShownLink[]; onClick: (link: Link) => void }) {
  const classOf = ({ link, emphasis, rate }: ShownLink) =>
    ["link", emphasis, link.kind in detours && "detour", rate === 0 && "idle"]
      .filter(Boolean)
      .join(" ");
  return (
    <>
      <svg class="links" aria-hidden="true">
        {links.map((shown) => (
          <g key={shown.link.id} class={classOf(shown)} onClick={() => onClick(shown.link)}>
            <path class="link-reach" d={shown.link.curve.path} />
            {shown.share > 0 && (
              <path
                class="link-band"
                d={shown.link.curve.path}
                stroke-width={2 + 11 * Math.min(1, shown.share)}
              />
            )}
            <path class="link-line" d={shown.link.curve.path} />
            <path class="link-head" d="M-7-4 0 0-7 4z" transform={arrowhead(shown.link)} />
          </g>
        ))}
      </svg>
      {links.map((shown) => {
        const { id, from, to, kind, text, label } = shown.link;
        const rate = shown.rate ? formatRate(shown.rate) : "";
        return (
          <button
            key={id}
            type="button"
            class={`link-label ${classOf(shown)}`}
            style={placed(label)}
            aria-label={[`${kind} from ${from.title} to ${to.title}`, text, rate]
              .filter(Boolean)
              .join(", ")}
            onClick={() => onClick(shown.link)}
          >
            <span class="clipped">{text}</span>
            <span class="figure">{rate}</span>
          </button>
        );
      })}
    </>
  );
}
