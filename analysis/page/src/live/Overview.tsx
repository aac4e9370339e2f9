import { useMemo } from "preact/hooks";
import { amend, go, route } from "../app/route";
import { Empty } from "../design/controls";
import { formatBytes, formatNumber } from "../design/format";
import { Clock } from "../picture/clock";
import { Picture } from "../picture/Picture";
import type { Selection } from "../picture/props";
import type { Subject } from "./actions";
import { LevelsChart, RatesChart } from "./charts";
import { playbackOf } from "./drawn";
import { howToConnect, NewButton, opening } from "./lists";
import type { Snapshot } from "./shapes";

/** A clock that never plays holds the messages still. */
const stopped = new Clock();

function open(selection: Selection | null) {
  const id =
    selection?.kind === "part"
      ? selection.part
      : selection?.kind === "group"
        ? selection.parts[0]
        : "";
  const [, section, name = ""] = /^(\w+)\.(.*)$/s.exec(id ?? "") ?? [];
  const { vhost } = route.value.parameters;
  if (section === undefined) amend(opening());
  else if (selection?.kind === "part" && (section === "queues" || section === "exchanges"))
    amend(opening({ kind: section.slice(0, -1) as Subject["kind"], name }));
  else go(section === "producers" || section === "nodes" ? "connections" : section, { vhost });
}

export function Overview({ snapshot }: { snapshot: Snapshot }) {
  const { sim, overview, vhosts } = snapshot;
  const playback = useMemo(() => playbackOf(snapshot), [snapshot]);
  const { kind, name } = route.value.parameters;
  const totals = [
    ["Ready", formatNumber(overview.queue_totals.messages_ready)],
    ["Unacked", formatNumber(overview.queue_totals.messages_unacknowledged)],
    ["Queues", formatNumber(overview.object_totals.queues)],
    ["Connections", formatNumber(overview.object_totals.connections)],
    ["Consumers", formatNumber(overview.object_totals.consumers)],
    ["Memory", formatBytes(sim.memory_bytes)],
  ];
  const buttons = (
    <>
      <NewButton snapshot={snapshot} kind="exchange" />
      <NewButton snapshot={snapshot} kind="queue" />
    </>
  );
  return (
    <section class="live-overview">
      {playback.topology.parts.length === 0 ? (
        <Empty icon="queue" title="Nothing is declared here yet">
          <p>{howToConnect(snapshot)} What it declares and sends is drawn here as it happens.</p>
          <div class="row">{buttons}</div>
        </Empty>
      ) : (
        <Picture
          topology={playback.topology}
          playback={playback}
          clock={sim.paused ? stopped : undefined}
          selected={kind === undefined ? null : { kind: "part", part: `${kind}s.${name ?? ""}` }}
          onSelect={open}
          tools={buttons}
        />
      )}
      <div class="live-figures">
        <div class="live-totals">
          <strong class="small">{vhosts.length > 1 ? "In all virtual hosts" : "Now"}</strong>
          <dl>
            {totals.map(([label, value]) => (
              <div>
                <dt>{label}</dt>
                <dd class="figure">{value}</dd>
              </div>
            ))}
          </dl>
        </div>
        <div class="charts">
          <RatesChart sim={sim} item={overview} />
          <LevelsChart sim={sim} levels={overview.queue_totals} />
        </div>
      </div>
    </section>
  );
}
