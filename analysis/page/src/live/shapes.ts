/** What the view reads of RabbitMQ's management API, and of the routes under /sim/. */

export interface Details {
  rate: number;
  /** Only if they were asked for. The newest is first. */
  samples?: { sample: number; timestamp: number }[];
}

export type Counter =
  | "publish"
  | "publish_in"
  | "publish_out"
  | "deliver_get"
  | "deliver"
  | "deliver_no_ack"
  | "ack"
  | "redeliver";

export interface Counted {
  /** Absent until a message has passed. */
  message_stats?: Partial<Record<Counter, number> & Record<`${Counter}_details`, Details>>;
}

export interface Levels {
  messages_ready: number;
  messages_ready_details: Details;
  messages_unacknowledged: number;
  messages_unacknowledged_details: Details;
}

export type Arguments = Record<string, unknown>;

export interface Overview extends Counted {
  rabbitmq_version: string;
  queue_totals: Levels;
  object_totals: Record<"queues" | "connections" | "consumers", number>;
  listeners: { protocol: string; port: number }[];
}

export interface Queue extends Counted, Levels {
  name: string;
  type: string;
  state: string;
  node: string;
  durable: boolean;
  exclusive: boolean;
  auto_delete: boolean;
  consumers: number;
  policy: string | null;
  arguments: Arguments;
  effective_policy_definition: Arguments;
}

export interface Exchange extends Counted {
  name: string;
  type: string;
  durable: boolean;
  internal: boolean;
  policy?: string;
  arguments: Arguments;
}

export interface Binding {
  source: string;
  destination: string;
  destination_type: "queue" | "exchange";
  routing_key: string;
  arguments: Arguments;
  properties_key: string;
}

export interface Connection {
  name: string;
  user: string;
  user_provided_name?: string;
  node: string;
  state: string;
  channels: number;
  /** "direct" is a simulated client. */
  type: "network" | "direct";
}

export interface Channel extends Counted {
  name: string;
  connection_details: { name: string };
  messages_unacknowledged: number;
}

export interface Consumer {
  consumer_tag: string;
  queue: { name: string };
  channel_details: { name: string; connection_name: string };
  ack_required: boolean;
  prefetch_count: number;
  activity_status: string;
}

export interface Message {
  exchange: string;
  routing_key: string;
  redelivered: boolean;
  properties: Arguments;
  payload: string;
  payload_bytes: number;
  payload_encoding: "string" | "base64";
}

export interface SimState {
  time_s: number;
  date: string;
  paused: boolean;
  speed: number;
  nodes: { name: string; state: "running" | "silent" | "down"; alarm: boolean }[];
  memory_bytes: number;
}

/** One look at the broker. The lists are of one virtual host, and the overview is of all. */
export interface Snapshot {
  sim: SimState;
  overview: Overview;
  vhosts: string[];
  vhost: string;
  queues: Queue[];
  exchanges: Exchange[];
  bindings: Binding[];
  connections: Connection[];
  channels: Channel[];
  consumers: Consumer[];
}

export function rateOf(item: Counted | undefined, ...counters: Counter[]): number {
  const rates = counters.map((counter) => item?.message_stats?.[`${counter}_details`]?.rate ?? 0);
  return rates.reduce((sum, rate) => sum + rate, 0);
}

/** "a" for "rabbit@a". */
export const nodeName = (node: string) => node.slice(node.indexOf("@") + 1);

export const exchangeName = (name: string) => name || "(default)";
