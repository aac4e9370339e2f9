import type { Mark, PartId, Playback, Topology } from "../api/types";
import { Badge } from "../design/controls";
import { counted, formatBytes } from "../design/format";
import { Icon } from "../design/Icon";
import { frameAt, homeAt } from "./frames";

interface NodesProps {
  topology: Topology;
  playback?: Playback;
  time: number;
  /** Those in force. */
  marks: Mark[];
  selected?: PartId;
  onSelect: (node: PartId) => void;
}

const troubles = [
  ["down", "bad", "down"],
  ["partition", "warn", "partitioned"],
  ["alarm", "warn", "alarm"],
] as const;

/** The nodes of a cluster, each with its state and the queues that it has now. */
export function Nodes({ topology, playback, time, marks, selected, onSelect }: NodesProps) {
  const frame = playback ? frameAt(playback, time) : 0;
  return (
    <div class="nodes" role="group" aria-label="Nodes">
      {topology.nodes.map(({ id, name, site }) => {
        const frames = playback?.parts[id];
        const [trouble, tone, word] =
          troubles.find(([kind]) =>
            marks.some((mark) => mark.kind === kind && mark.parts.includes(id)),
          ) ?? ((frames?.alarm?.[frame] ?? 0) >= 0.5 ? troubles[2] : []);
        const queues = topology.parts.filter(
          (part) => (playback ? homeAt(playback, part.id, time) : part.node) === id,
        );
        const [clients, memory] = [frames?.connections?.[frame], frames?.memory_bytes?.[frame]];
        const facts = [
          queues.length > 2
            ? counted(queues.length, "queue")
            : queues.map((queue) => queue.name).join(", "),
          clients && clients >= 0.5 && counted(Math.round(clients), "connection"),
          memory && formatBytes(memory),
        ].filter(Boolean);
        return (
          <button
            key={id}
            type="button"
            class={`node ${trouble ?? ""}`}
            data-part={id}
            aria-pressed={selected === id}
            onClick={() => onSelect(id)}
          >
            <span class="row">
              <Icon name="node" />
              <strong class="clipped">{name}</strong>
              <small class="grow clipped">{site}</small>
              {playback && <Badge tone={tone ?? "good"}>{word ?? "up"}</Badge>}
            </span>
            <small class="clipped figure">
              {facts.join(" · ") || (playback ? "nothing here" : "node")}
            </small>
          </button>
        );
      })}
    </div>
  );
}
