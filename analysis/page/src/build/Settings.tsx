// The main settings of what is selected. The YAML beside them has the rest.

import type { ComponentChildren } from "preact";
import type { Edge, Part } from "../api/types";
import { Button, Facts } from "../design/controls";
import { Icon } from "../design/Icon";
import { hasOwnEntry, isBuildable, pathOf, pathOfKnob } from "./changes";
import { pathsOfEdge, removeBinding } from "./connections";
import type { ScenarioDocument } from "./document";
import { Setting, type SettingForm, TextField } from "./Setting";
import type { Path } from "./yaml/source";

/** By the path inside the part. */
type Form = Record<string, SettingForm>;

const SCENARIO: Form = {
  duration: { label: "Duration", usual: "1min" },
  warmup: { label: "Warm-up", usual: "0s" },
  "network.latency": { label: "Network latency", usual: "0ms" },
};

function formOf(part: Part): Form {
  switch (part.kind) {
    case "producer":
      return {
        rate: { label: "Rate", usual: "none" },
        count: { label: "Instances", usual: "1" },
        routing_key: { label: "Routing key", usual: "none", isText: true },
        work: { label: "Work in a message", usual: "0ms" },
        headers: { label: "Headers", usual: "none" },
      };
    case "exchange":
      return {
        type: {
          label: "Type",
          usual: part.type ?? "direct",
          options: ["direct", "topic", "fanout", "headers", "x-consistent-hash"],
        },
        "arguments.alternate-exchange": {
          label: "Alternate exchange",
          usual: "none",
          isText: true,
        },
      };
    case "queue":
      return {
        type: {
          label: "Type",
          usual: part.type ?? "classic",
          options: ["classic", "quorum", "stream"],
        },
        "arguments.x-max-length": {
          label: "Length limit",
          usual: String(part.max_length ?? "none"),
        },
        "arguments.x-overflow": {
          label: "When full",
          usual: "drop-head",
          options: ["drop-head", "reject-publish", "reject-publish-dlx"],
        },
        "arguments.x-message-ttl": { label: "Message TTL", usual: "none" },
      };
    default:
      return {
        count: { label: "Instances", usual: String(part.count ?? 1) },
        concurrency: { label: "Workers in each", usual: String(part.concurrency ?? 1) },
        prefetch: { label: "Prefetch", usual: String(part.prefetch || "no limit") },
        service: { label: "Handling time", usual: "0ms" },
        "failure.chance": { label: "Share that fails", usual: "0%" },
      };
  }
}

interface PanelProps {
  title: ComponentChildren;
  onRemove?: () => void;
  children: ComponentChildren;
}

function Panel({ title, onRemove, children }: PanelProps) {
  return (
    <section class="panel build-panel" aria-label="Settings">
      <header class="row">
        <h2 class="row grow">{title}</h2>
        {onRemove && (
          <Button kind="quiet" icon="trash" title="Or press Delete" onClick={onRemove}>
            Remove
          </Button>
        )}
      </header>
      <div class="settings">{children}</div>
    </section>
  );
}

export function ScenarioSettings({ doc }: { doc: ScenarioDocument }) {
  return (
    <Panel title="Scenario">
      {Object.entries(SCENARIO).map(([key, form]) => (
        <Setting key={key} doc={doc} path={key.split(".")} {...form} />
      ))}
      <p class="muted small wide">
        Click a part or a connection to change it. To connect two parts, drag the plus at the right
        of one onto the other.
      </p>
    </Panel>
  );
}

interface PartSettingsProps {
  doc: ScenarioDocument;
  part: Part;
  /** It has just been added. */
  isNew: boolean;
  onRename: (name: string) => Promise<unknown>;
  onRemove: () => void;
}

export function PartSettings({ doc, part, isNew, onRename, onRemove }: PartSettingsProps) {
  const source = doc.validYaml.value;
  const title = (
    <>
      <span style={{ color: `var(--${isBuildable(part) ? part.kind : "relay"})`, display: "flex" }}>
        <Icon name={isBuildable(part) ? part.kind : "relay"} />
      </span>
      <span class="clipped">{part.name}</span>
      <span class="muted small">{part.kind}</span>
    </>
  );
  const isOwn = hasOwnEntry(part);
  if (!isBuildable(part) || part.type === "log" || (part.yaml && !isOwn)) {
    return (
      <Panel title={title}>
        <p class="muted small wide">Change this in the YAML.</p>
        <div class="wide">
          <Facts facts={part.settings} />
        </div>
      </Panel>
    );
  }
  const setting = (key: string, form: SettingForm) => {
    // A framework has settings of its own for these.
    const knob = part.knobs.find(({ kind, label }) => kind === key && label);
    const path = knob ? pathOfKnob(source, knob.path) : [...pathOf(part), ...key.split(".")];
    const argument = [...pathOf(part), "arguments", "x-queue-type"];
    const own = knob && { label: knob.label, usual: String(knob.value) };
    return (
      <Setting
        key={key}
        doc={doc}
        path={key === "type" && source.has(argument) ? argument : path}
        {...form}
        {...own}
      />
    );
  };

  return (
    <Panel title={title} onRemove={isOwn ? onRemove : undefined}>
      {isOwn && (
        <TextField
          label="Name"
          value={part.name}
          takesFocus={isNew}
          onCommit={(name) => onRename(name.trim())}
        />
      )}
      {Object.entries(formOf(part)).map(([key, form]) => setting(key, form))}
      {!isOwn && (
        <p class="muted small wide">
          It comes from definitions or a framework. A change here is added to the YAML.
        </p>
      )}
    </Panel>
  );
}

const EDGE_WORDS: Record<Edge["kind"], string> = {
  publish: "publishes",
  binding: "binding",
  alternate: "takes what no binding matches",
  consume: "delivers",
  "dead-letter": "dead letters",
  retry: "retries",
  "give-up": "parks what keeps failing",
};

interface EdgeSettingsProps {
  doc: ScenarioDocument;
  edge: Edge;
  from: Part;
  to: Part;
  isNew: boolean;
  onRemove: () => void;
}

export function EdgeSettings({ doc, edge, from, to, isNew, onRemove }: EdgeSettingsProps) {
  const paths = pathsOfEdge(doc.validYaml.value, edge, from, to);
  const title = (
    <>
      <span class="clipped">
        {from.name} → {to.name}
      </span>
      <span class="muted small">{EDGE_WORDS[edge.kind]}</span>
    </>
  );
  const routingKey: SettingForm = { label: "Routing key", usual: "empty", isText: true };
  const fields = (path: Path): [Path, SettingForm][] => {
    if (
      edge.kind === "consume" ||
      edge.kind === "alternate" ||
      (edge.kind !== "binding" && to.kind === "queue")
    )
      return [];
    if (edge.kind === "dead-letter")
      return path === paths[0]
        ? [
            [
              [...path.slice(0, -1), "x-dead-letter-routing-key"],
              { ...routingKey, usual: "the message's own" },
            ],
          ]
        : [];
    if (from.kind === "producer") return [[[...pathOf(from), "routing_key"], routingKey]];
    if (from.type === "headers")
      return [
        [
          [...path, "arguments"],
          { label: "Headers to match", usual: "{x-match: all, format: pdf}" },
        ],
      ];
    if (from.type === "fanout") return [];
    return [
      [
        [...path, "routing_key"],
        {
          ...routingKey,
          label:
            from.type === "x-consistent-hash"
              ? "Weight"
              : from.kind === "exchange"
                ? "Binding key"
                : routingKey.label,
        },
      ],
    ];
  };
  return (
    <Panel title={title} onRemove={paths.length > 0 ? onRemove : undefined}>
      {paths.flatMap((path, index) =>
        fields(path).map(([at, form]) => (
          <div key={at.join()} class="row wide edge-setting">
            <Setting
              doc={doc}
              path={at}
              {...form}
              takesFocus={isNew && index === paths.length - 1}
            />
            {edge.kind === "binding" && paths.length > 1 && (
              <Button
                kind="quiet"
                icon="close"
                label="Remove this binding"
                onClick={() => void doc.change((edit) => removeBinding(edit, path))}
              />
            )}
          </div>
        )),
      )}
      <p class="muted small wide">
        {paths.length === 0
          ? "The YAML does not hold this. It comes from definitions, a policy, a framework or a shovel."
          : adviceOn(edge, from, to)}
      </p>
    </Panel>
  );
}

function adviceOn({ kind }: Edge, from: Part, to: Part): string {
  if (kind === "dead-letter")
    return `What expires, overflows or is rejected in ${from.name} goes to ${to.name}.`;
  if (kind === "consume") return `${to.name} takes messages from ${from.name}.`;
  if (kind === "publish" && to.kind === "queue")
    return "It uses the default exchange, with the queue's name as the routing key.";
  if (kind !== "binding") return "";
  if (from.type === "topic")
    return "In a key, * stands for one word, and # for any number of words. Dots separate words.";
  if (from.type === "fanout") return "A fanout exchange copies every message, whatever its key.";
  return from.type === "direct"
    ? "A direct exchange passes the messages that have exactly this key."
    : "";
}
