// What the page gets from the simulator. `client.ts` implements `Api` over the routes of
// `brokersim ui`, and a result folder keeps a `PlaybackFile`. Times are virtual seconds.

/** A part of a scenario, as its metrics begin: "queues.work", "nodes.a". The rest is the user's text. */
export type PartId = string;

/** The keys and list positions that lead to a value in the scenario's YAML. */
export type YamlPath = (string | number)[];

// The topology

export type PartKind = "producer" | "exchange" | "queue" | "consumer" | "shovel" | "federation";

/** A number that a what-if can change with `set: {[path]: value + unit}`. */
export interface Knob {
  kind: "rate" | "count" | "concurrency" | "prefetch" | "load";
  path: string;
  /** A prefetch of 0 is no limit. */
  value: number;
  unit: "" | "/s";
  /** Overrides without which it has no effect: {dispatch: "prefetch"}. */
  with?: Record<string, string>;
  /** The setting's name, if it is a framework's: "worker_prefetch_multiplier". */
  label?: string;
}

export interface Part {
  id: PartId;
  kind: PartKind;
  /** The id without its section: "work". */
  name: string;
  /** "topic" and so on for an exchange; "classic", "quorum", "stream" or "log" for a queue. */
  type?: string;
  vhost: string;
  /** Only if the scenario has several. */
  site?: string;
  /** The node that a queue starts on, if the scenario says. `Playback.homes` has where it really is. */
  node?: PartId;
  /** Of a producer or consumer: its instances at the start. */
  count?: number;
  /** Of a consumer: the workers of each instance, and the prefetch in force (0 is no limit). */
  concurrency?: number;
  prefetch?: number;
  /** Of a queue. */
  max_length?: number;
  /** For a person, with defaults and policies applied: ["Prefetch", "10"]. */
  settings: [label: string, value: string][];
  knobs: Knob[];
  /** Absent if the text does not hold it, as when it comes from definitions or a framework. */
  yaml?: YamlPath;
}

export type EdgeKind =
  "publish" | "binding" | "alternate" | "consume" | "dead-letter" | "retry" | "give-up";

/** All ways of one kind from one part to another. The default exchange is left out. */
export interface Edge {
  from: PartId;
  to: PartId;
  kind: EdgeKind;
  /** One for each binding, or the routing key that is used; none if there are many or it is empty. */
  keys: { key: string; yaml?: YamlPath }[];
}

export interface Topology {
  parts: Part[];
  edges: Edge[];
  /** Empty unless the scenario simulates nodes. */
  nodes: { id: PartId; name: string; site?: string }[];
  /** Those of the whole scenario: `load`. */
  knobs: Knob[];
  /** The scenario's dispatch policy, if another one could make a difference. */
  dispatch?: string;
  duration_s: number;
  warmup_s: number;
}

// Files

export interface Example {
  /** For `open`: "example:dispatch/slow-worker.yaml". */
  file: string;
  /** "Dispatch" */
  group: string;
  question: string;
  /** What the manual says that it shows. */
  answer: string;
}

export type DocumentKind = "scenario" | "definitions" | "results" | "capture";

export interface Gallery {
  /** The folder that the server was given. */
  folder: string;
  /** What the command named, to open at once; null for the gallery. */
  start: string | null;
  examples: Example[];
  /** What can be opened in the folder, by relative paths. */
  files: { file: string; kind: DocumentKind }[];
}

/** Text that need not be saved. `file` says where the files that it names are looked for. */
export interface Source {
  file: string;
  text: string;
}

/** Whatever is opened becomes a scenario. For definitions and captures, `file` is a new name beside them. */
export interface Opened extends Source {
  kind: DocumentKind;
  /** For `save`. Null if `file` does not exist yet, or is an example or part of a result folder. */
  version: string | null;
  /** Where to offer to save it. It differs from `file` for an example and a result folder. */
  save_as: string;
  /** For a person, such as what an import left out. */
  notes: string[];
  /** Of a result folder: what it holds, which may be a sweep. */
  results?: Results;
  playbacks?: Playback[];
}

export interface SaveRequest extends Source {
  /** From `open` or the last `save`; null for a new file. Otherwise it fails with "conflict". */
  version: string | null;
}

// Checking

export interface Mistake {
  /** Absent if it is in the text itself; else another file, or an override. */
  source?: string;
  /** From 1; 0 if there is none. */
  line: number;
  column: number;
  cause: string;
  remedy: string;
}

export interface Warning {
  code: string;
  subject: string;
  message: string;
}

export interface Checked {
  /** Of the text and all its variants. */
  mistakes: Mistake[];
  warnings: (Warning & { variants: string[]; yaml?: YamlPath })[];
  /** Null if the run that was asked about has a mistake. */
  topology: Topology | null;
  name: string;
  description: string;
  /** The scenario's own, each with its overrides as YAML. */
  variants: { name: string; set: Record<string, string> }[];
}

// Running

/** One run: the text, then its variant, then the overrides. All runs of one seed see the same messages. */
export interface RunSpec extends Source {
  /** In results and sentences. By default the variant's, else the scenario's. */
  name?: string;
  variant?: string;
  /** As `--set`: {"consumers.slow.prefetch": "1", load: "1.5"}. */
  set?: Record<string, string>;
  /** Entries to add to the timeline, as YAML: "{at: 40s, crash: nodes.a, for: 30s}". */
  faults?: string[];
}

export interface Estimate {
  value: number | null;
  /** The half-width of the 95% interval. */
  ci95: number | null;
  values?: (number | null)[];
  range?: [number | null, number | null];
}

export interface Expectation {
  that: string;
  holds: boolean;
  metric: string;
  value: number | null;
  bound: number | null;
  from_s?: number;
  to_s?: number;
}

/** An entry of `runs` in summary.json; see docs/results.md. */
export interface RunSummary {
  name: string;
  parameters: Record<string, unknown>;
  duration_s: number;
  warmup_s: number;
  what_if: boolean;
  rabbitmq_lacks?: string;
  warnings: Warning[];
  expectations: Expectation[];
  error?: string;
  metrics: Record<string, Estimate>;
  /** This run minus the first, paired by replication. */
  differences?: Record<string, Estimate>;
}

export interface Summary {
  format: number;
  command: string;
  scenario: string;
  description: string;
  seed: number;
  replications: number;
  /** The sentence or two to show first. */
  answer: string[];
  runs: RunSummary[];
}

/** Means over replications, by the names of timeseries.csv. One that is zero throughout is left out. */
export interface TimeSeries {
  /** The end of each interval. */
  times_s: number[];
  series: Record<string, { value: (number | null)[]; ci95: (number | null)[] }>;
}

export interface Results {
  summary: Summary;
  /** The few metrics that say most, in order: {metric: "total.latency_ms.p99", label: "latency p99"}. */
  headlines: { metric: string; label: string; is_outcome: boolean }[];
  /** In the order of `summary.runs`; empty for a sweep. A large scenario has only its busiest parts' series. */
  series: TimeSeries[];
}

// Playing

/** One mean for each frame. Zeros at the end are left out, so read it as `frames[i] ?? 0`. */
export type Frames = number[];

export interface InstanceFrames {
  /** Workers that exist (0 while it is down), workers at work, and deliveries that wait in its buffer. */
  workers: Frames;
  busy: Frames;
  buffered: Frames;
  /** Deliveries a second. */
  received: Frames;
}

/** Which keys a part has depends on its kind. A missing one is zero throughout. */
export interface PartFrames {
  /** Producer: messages that wait to be sent, and instances that the broker blocks. */
  waiting?: Frames;
  blocked?: Frames;
  /** Exchange: messages a second that match nothing, and messages that it delays. */
  unroutable?: Frames;
  delayed?: Frames;
  /** Queue: messages (`ready` is what a stream retains), and the share of the time out of service. */
  ready?: Frames;
  unacked?: Frames;
  unavailable?: Frames;
  /** Queue: messages a second that expire, overflow or are rejected; that are lost. */
  dropped?: Frames;
  lost?: Frames;
  /** Consumer, over all instances. `completed` and `failed` are a second; `lag` is a stream reader's. */
  count?: Frames;
  workers?: Frames;
  busy?: Frames;
  buffered?: Frames;
  completed?: Frames;
  failed?: Frames;
  lag?: Frames;
  /** Consumer: its first instances, at most 32, and fewer if there are many consumers. */
  instances?: InstanceFrames[];
  /** Shovel or federation link: messages in hand, and the share of the time that it is down. */
  held?: Frames;
  down?: Frames;
  /** Node: `alarm` is a share of the time. */
  memory_bytes?: Frames;
  connections?: Frames;
  alarm?: Frames;
}

export interface Mark {
  at_s: number;
  /** Null for a moment. */
  until_s: number | null;
  /** "down" takes its parts out of service; "change" is any other entry of the timeline. */
  kind: "down" | "partition" | "alarm" | "election" | "change";
  label: string;
  parts: PartId[];
}

/** The first replication of one run. Frame i covers the time from i * frame_s to (i + 1) * frame_s. */
export interface Playback {
  name: string;
  /** As it ran: with any edge that only the run revealed. */
  topology: Topology;
  frame_s: number;
  frames: number;
  /** frames * frame_s. Less than the duration by a part of a frame, or if the run has too many messages. */
  until_s: number;
  /** Messages a second, in the order of `topology.edges`. */
  edges: Frames[];
  parts: Record<PartId, PartFrames>;
  /** Messages a second; messages in queues, buffers and producers; and latency, null where nothing ended. */
  totals: {
    offered: Frames;
    throughput: Frames;
    backlog: Frames;
    p50_ms: (number | null)[];
    p99_ms: (number | null)[];
  };
  /** For each queue, its home or leader from each time on; null while it has none. Only with nodes. */
  homes: Record<PartId, [at_s: number, node: PartId | null][]>;
  marks: Mark[];
  /** Only in a file, where no server can play a window again: one short stretch of single messages. */
  messages?: Messages;
}

/** playback.json in a result folder. */
export interface PlaybackFile {
  format: 1;
  runs: Playback[];
}

/**
 * Where a message is from a moment on. "sent" leaves its part, and is on the way to the next stop.
 * The last six end a track. After "dead-lettered" or "forwarded", a new track begins at that part.
 */
export type StopState =
  | "waiting" // in its producer or, delayed, in an exchange
  | "sent"
  | "routed"
  | "ready"
  | "buffered"
  | "handling"
  | "failed"
  | "done"
  | "stored" // in a stream, from which each reader's track begins
  | "forwarded" // by a retry, a shovel or a federation link
  | "dead-lettered"
  | "dropped"
  | "lost";

/** `part` is a position in `Messages.parts`. `instance` is a producer's or consumer's, else 0. */
export type Stop = [at_s: number, state: StopState, part: number, instance: number];

/** One copy of a message: from its sender, through exchanges, to one queue and its consumers. */
export interface Track {
  /** "web:0:17", for `story`. Copies and children share it. */
  message: string;
  /** In the order of time. The first may lie before the window. */
  stops: Stop[];
}

/** Each copy that moves in a window, or that a consumer holds then. Those that only wait in a queue are left out. */
export interface Messages {
  from_s: number;
  /** Earlier than was asked if the window has too many; ask again from here. */
  to_s: number;
  parts: PartId[];
  tracks: Track[];
  /** How many only wait in each queue, producer or delaying exchange. */
  left_out?: Record<PartId, number>;
}

export interface Story {
  message: string;
  /** `event` is one of docs/tracing.md, and `text` says it in plain words. */
  steps: { at_s: number; event: string; part: PartId; instance?: number; text: string }[];
  /** Steps that follow, and are left out. */
  more: number;
}

// Routing

export interface RouteQuestion {
  /** Its name or id, without "exchanges."; "" for the default exchange. */
  exchange: string;
  key: string;
  /** Each is "NAME=VALUE". */
  headers?: string[];
  vhost?: string;
}

export interface Route {
  /** Each edge that the message takes. `from` is null for the default exchange. */
  edges: { from: PartId | null; to: PartId; kind: "binding" | "alternate"; reason: string }[];
  /** Each exchange where no binding matches, and why. */
  dead_ends: { part: PartId | null; reason: string }[];
  queues: PartId[];
  /** One sentence: "It reaches 2 queues." */
  verdict: string;
  /** All that `brokersim route` prints. */
  text: string;
}

// The calls

export interface Failure {
  /** "input" has `mistakes`; "limit" is a run that ran away; "offline" is a server that has gone. */
  kind: "input" | "limit" | "conflict" | "refused" | "cancelled" | "offline" | "internal";
  message: string;
  mistakes?: Mistake[];
}

export interface CallOptions<Result> {
  /** A newer call with the same job cancels this one, which then fails with "cancelled". */
  job?: string;
  signal?: AbortSignal;
  /** Called about five times a second during a long call, with the share that is done. */
  onProgress?: (share: number) => void;
  /** Of a long `run`: the figures of its first replications, with their wider intervals. */
  onEarly?: (result: Result) => void;
}

/** Each call rejects with an `ApiError`, which is a `Failure`. */
export interface Api {
  gallery(): Promise<Gallery>;
  /** docs/scenario.schema.json. */
  schema(): Promise<unknown>;
  open(file: string, options?: CallOptions<Opened>): Promise<Opened>;
  save(request: SaveRequest): Promise<{ version: string }>;
  /** Mistakes in the text are part of the result, and no failure. */
  check(run: RunSpec, options?: CallOptions<Checked>): Promise<Checked>;
  /** Each run is compared with the first. One that was made lately is not made again. */
  run(runs: RunSpec[], options?: CallOptions<Results>): Promise<Results>;
  /** Ask for it after `run` has answered, so that the figures have the processor first. */
  playback(run: RunSpec, options?: CallOptions<Playback>): Promise<Playback>;
  messages(
    run: RunSpec,
    from_s: number,
    to_s: number,
    options?: CallOptions<Messages>,
  ): Promise<Messages>;
  story(run: RunSpec, message: string, options?: CallOptions<Story>): Promise<Story>;
  route(run: RunSpec, question: RouteQuestion, options?: CallOptions<Route>): Promise<Route>;
}
