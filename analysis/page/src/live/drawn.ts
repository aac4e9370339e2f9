/**
 * A snapshot as the picture takes it: a playback of one frame. The API counts messages for each
 * exchange, queue and channel, and not for each edge. An edge whose rate does not follow from those
 * counts has NaN, and is drawn without a figure.
 */
import type {
  Edge,
  EdgeKind,
  InstanceFrames,
  Mark,
  Part,
  PartFrames,
  PartId,
  Playback,
} from "../api/types";
import { type Channel, type Consumer, nodeName, type Queue, rateOf, type Snapshot } from "./shapes";

export const PUBLISHERS = "producers.publishers";

export function blankPart(id: PartId, kind: Part["kind"]): Part {
  return { id, kind, name: id.slice(id.indexOf(".") + 1), vhost: "", settings: [], knobs: [] };
}

function grouped<T>(items: readonly T[], keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    groups
      .set(key, groups.get(key) ?? [])
      .get(key)
      ?.push(item);
  }
  return groups;
}

const total = (values: readonly number[]) => values.reduce((sum, value) => sum + value, 0);

/** By its argument, or else its policy. */
function settingOf(queue: Queue, name: string): unknown {
  return queue.arguments[`x-${name}`] ?? queue.effective_policy_definition[name];
}

class Drawing {
  readonly parts = new Map<PartId, Part>();
  readonly frames: Record<PartId, PartFrames> = {};
  readonly edges = new Map<string, Edge & { rate: number }>();

  constructor(private readonly snapshot: Snapshot) {
    this.addExchanges();
    this.addQueues();
    this.addPublishers();
    this.addConsumers();
    this.shareArrivals();
  }

  private join(from: PartId, to: PartId, kind: EdgeKind, rate = NaN) {
    const id = JSON.stringify([from, to, kind]);
    const edge = this.edges.get(id) ?? { from, to, kind, keys: [], rate };
    if (this.parts.has(from) && this.parts.has(to)) this.edges.set(id, edge);
    return edge;
  }

  private add(part: Part, frames: PartFrames = {}) {
    this.parts.set(part.id, part);
    this.frames[part.id] = frames;
  }

  private addExchanges() {
    const { exchanges, bindings } = this.snapshot;
    const bound = new Set(
      bindings.flatMap((one) =>
        one.destination_type === "queue" ? [one.source] : [one.source, one.destination],
      ),
    );
    for (const { name, type, message_stats } of exchanges) {
      const isUnused = name.startsWith("amq.") && !bound.has(name) && !message_stats;
      if (name !== "" && !isUnused)
        this.add({ ...blankPart(`exchanges.${name}`, "exchange"), type });
    }
    for (const { name, arguments: given } of exchanges) {
      const alternate = given["alternate-exchange"];
      if (typeof alternate === "string")
        this.join(`exchanges.${name}`, `exchanges.${alternate}`, "alternate");
    }
  }

  private addQueues() {
    const { queues, bindings, overview } = this.snapshot;
    // A gauge is full at the highest value of its series, so that has one more than there are frames.
    const recent = overview.queue_totals.messages_ready_details.samples ?? [];
    const fullAt = Math.max(20, ...recent.map(({ sample }) => sample));
    for (const queue of queues) {
      const limit = settingOf(queue, "max-length");
      this.add(
        {
          ...blankPart(`queues.${queue.name}`, "queue"),
          type: queue.type,
          max_length: typeof limit === "number" ? limit : undefined,
        },
        {
          ready: [queue.messages_ready, fullAt],
          unacked: [queue.messages_unacknowledged],
          unavailable: [Number(queue.state !== "running")],
        },
      );
    }
    for (const { source, destination, destination_type, routing_key } of bindings)
      this.join(`exchanges.${source}`, `${destination_type}s.${destination}`, "binding").keys.push({
        key: routing_key,
      });
    for (const queue of queues) {
      const [exchange, key] = [
        settingOf(queue, "dead-letter-exchange"),
        settingOf(queue, "dead-letter-routing-key"),
      ];
      if (typeof exchange !== "string") continue;
      this.join(
        `queues.${queue.name}`,
        exchange ? `exchanges.${exchange}` : `queues.${String(key)}`,
        "dead-letter",
      );
    }
  }

  /** The API does not say who publishes where, so one box stands for all who do. */
  private addPublishers() {
    const used = this.snapshot.exchanges.filter(({ message_stats }) => message_stats?.publish_in);
    if (used.length > 0) this.add(blankPart(PUBLISHERS, "producer"));
    for (const exchange of used)
      this.join(
        PUBLISHERS,
        `exchanges.${exchange.name}`,
        "publish",
        rateOf(exchange, "publish_in"),
      );
    if (!used.some(({ name }) => name === "")) return;
    const published = [...this.edges.values()].filter(({ kind }) => kind !== "dead-letter");
    const fed = new Set(published.map(({ to }) => to));
    for (const { name, message_stats } of this.snapshot.queues) {
      if (message_stats?.publish && !fed.has(`queues.${name}`))
        this.join(PUBLISHERS, `queues.${name}`, "publish");
    }
  }

  /** Connections of one name are one consumer, and each of their channels is an instance of it. */
  private addConsumers() {
    const { connections, channels, consumers, queues } = this.snapshot;
    const names = new Map(
      connections.map((one) => [one.name, one.user_provided_name?.replace(/^consumers\./, "")]),
    );
    const channelNamed = new Map(channels.map((channel) => [channel.name, channel]));
    const idOf = ({ channel_details: { connection_name } }: Consumer) =>
      `consumers.${names.get(connection_name) ?? connection_name.replace(/ -> .*/, "")}`;
    const delivered = (channel?: Channel) => rateOf(channel, "deliver", "deliver_no_ack");
    const readers = grouped(consumers, ({ queue }) => queue.name);
    const queueNamed = new Map(queues.map((queue) => [queue.name, queue]));

    for (const [id, group] of grouped(consumers, idOf)) {
      const own = grouped(group, ({ channel_details }) => channel_details.name);
      const instances = [...own.keys()].map((name): InstanceFrames => {
        const channel = channelNamed.get(name);
        return {
          workers: [1],
          busy: [],
          buffered: [channel?.messages_unacknowledged ?? 0],
          received: [delivered(channel)],
        };
      });
      const sum = (key: keyof InstanceFrames) => [total(instances.flatMap((one) => one[key]))];
      this.add(
        { ...blankPart(id, "consumer"), count: own.size, prefetch: group[0]?.prefetch_count },
        {
          instances,
          count: [own.size],
          workers: [own.size],
          buffered: sum("buffered"),
          completed: sum("received"),
        },
      );
      const sources = new Set(group.map(({ queue }) => queue.name));
      for (const name of sources) {
        const isAlone = readers.get(name)?.every((reader) => idOf(reader) === id);
        const ofQueue = isAlone ? rateOf(queueNamed.get(name), "deliver", "deliver_no_ack") : NaN;
        this.join(
          `queues.${name}`,
          id,
          "consume",
          sources.size === 1 ? total(sum("received")) : ofQueue,
        );
      }
    }
  }

  /** What is published to a queue has come by its one edge, or by the only one that is not idle. */
  private shareArrivals() {
    const { exchanges, queues } = this.snapshot;
    const into = grouped([...this.edges.values()], ({ to }) => to);
    const before = ({ from, kind }: Edge) => (kind === "binding" ? (into.get(from) ?? []) : []);
    // The API counts no dead letter as published.
    const isDead = ({ kind }: Edge) => kind === "dead-letter";
    const isBusy = (edge: Edge) =>
      edge.kind === "publish" || before(edge).some((one) => !isDead(one) && one.rate !== 0);
    const usesDefault =
      rateOf(
        exchanges.find(({ name }) => name === ""),
        "publish_in",
      ) > 0;
    for (const queue of queues) {
      const edges = into.get(`queues.${queue.name}`) ?? [];
      const arrivals = rateOf(queue, "publish");
      const busy = arrivals === 0 ? [] : edges.filter(isBusy);
      for (const edge of edges) {
        if (isDead(edge) || before(edge).some(isDead)) continue;
        // Any queue may also be sent to by name, through the default exchange.
        const isSure = busy.length === 1 && (!usesDefault || edge.kind === "publish");
        edge.rate = !busy.includes(edge) ? 0 : isSure ? arrivals : NaN;
      }
    }
  }
}

export function playbackOf(snapshot: Snapshot): Playback {
  const { sim, queues, connections, vhost } = snapshot;
  const { parts, frames, edges } = new Drawing(snapshot);
  const nodes = sim.nodes.length > 1 ? sim.nodes : [];
  for (const { name, alarm } of nodes) {
    const count = connections.filter(({ node }) => nodeName(node) === name).length;
    frames[`nodes.${name}`] = { connections: [count], alarm: [Number(alarm)] };
  }
  const marks = nodes.flatMap(({ name, state }): Mark[] =>
    state === "running"
      ? []
      : [
          {
            at_s: 0,
            until_s: Infinity,
            kind: "down",
            label: `node ${name} is ${state}`,
            parts: [`nodes.${name}`],
          },
        ],
  );
  const homeOf = ({ state, node }: Queue) =>
    state === "running" ? `nodes.${nodeName(node)}` : null;
  return {
    name: vhost,
    topology: {
      parts: [...parts.values()],
      edges: [...edges.values()],
      nodes: nodes.map(({ name }) => ({ id: `nodes.${name}`, name })),
      knobs: [],
      duration_s: 1,
      warmup_s: 0,
    },
    frame_s: 1,
    frames: 1,
    until_s: 1,
    edges: [...edges.values()].map(({ rate }) => [rate]),
    parts: frames,
    totals: { offered: [], throughput: [], backlog: [], p50_ms: [], p99_ms: [] },
    homes: Object.fromEntries(
      queues.map((queue) => [`queues.${queue.name}`, [[0, homeOf(queue)]]]),
    ),
    marks,
  };
}
