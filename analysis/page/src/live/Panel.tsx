import { useState } from "preact/hooks";
import { useRequest } from "../app/useRequest";
import { Button, Facts } from "../design/controls";
import { counted, formatNumber } from "../design/format";
import { Icon } from "../design/Icon";
import { Bind, Get, Publish, type Subject } from "./actions";
import { api, change, inRoute, read, SAMPLES } from "./broker";
import { LevelsChart, RatesChart } from "./charts";
import { Ask, factsOf } from "./Form";
import {
  type Binding,
  type Exchange,
  exchangeName,
  nodeName,
  type Queue,
  type Snapshot,
} from "./shapes";
import "../inspector/inspector.css";

const MOST_BINDINGS = 100;

interface PanelProps {
  snapshot: Snapshot;
  subject: Subject;
  item: Queue | Exchange;
  onClose: () => void;
}

function factsAbout(item: Queue | Exchange): (readonly [string, string])[] {
  const ofQueue: [string, string][] =
    "consumers" in item
      ? [
          ["State", item.state],
          ["Node", nodeName(item.node)],
          ["Ready", formatNumber(item.messages_ready)],
          ["Unacked", formatNumber(item.messages_unacknowledged)],
          ["Consumers", formatNumber(item.consumers)],
        ]
      : [];
  return [
    ["Type", `${item.type}, ${item.durable ? "durable" : "transient"}`],
    ...ofQueue,
    ...(item.policy ? [["Policy", item.policy] as const] : []),
    ...factsOf(item.arguments).filter(([name]) => name !== "x-queue-type"),
  ];
}

/** One queue or exchange, and what can be done to it. */
export function Panel({ snapshot, subject, item, onClose }: PanelProps) {
  const { kind, name } = subject;
  const { vhost, sim } = snapshot;
  const [action, setAction] = useState<"publish" | "get" | "bind" | "purge" | "delete" | Binding>();
  const route = (...more: string[]) => api(`${kind}s`, vhost, inRoute(name), ...more);
  // A list is no error if the queue has just gone, as the queue's own route would be.
  const { value: sampled } = useRequest(async () => {
    const exactly = encodeURIComponent(`^${name.replace(/[^\w\u0080-\uffff]/g, "\\$&")}$`);
    const query = `page=1&use_regex=true&name=${exactly}&${SAMPLES}`;
    return (await read<{ items: (Queue | Exchange)[] }>(`${api(`${kind}s`, vhost)}?${query}`))
      .items[0];
  }, [snapshot]);
  const bindings = snapshot.bindings.filter(
    ({ source, destination, destination_type }) =>
      source !== "" &&
      ((kind === "exchange" && source === name) ||
        (destination_type === kind && destination === name)),
  );
  const dialog = { snapshot, subject, onClose: () => setAction(undefined) };
  const isBuiltIn = kind === "exchange" && (name === "" || name.startsWith("amq."));
  const hasMessages = "consumers" in item && item.type !== "stream";
  const unbind = ({ source, destination, destination_type, properties_key }: Binding) =>
    change(
      "DELETE",
      api(
        "bindings",
        vhost,
        "e",
        source,
        destination_type.slice(0, 1),
        destination,
        properties_key,
      ),
    );

  return (
    <aside class="inspector" aria-label={`About ${exchangeName(name)}`}>
      <header class="row">
        <span class={`kind-icon kind-${kind}`}>
          <Icon name={kind} />
        </span>
        <div class="grow">
          <div class="eyebrow">{kind}</div>
          <h3>{exchangeName(name)}</h3>
        </div>
        {!isBuiltIn && (
          <Button kind="quiet" icon="trash" label="Delete" onClick={() => setAction("delete")} />
        )}
        <Button kind="quiet" icon="close" label="Close" onClick={onClose} />
      </header>
      <div class="inspector-body stack">
        <div class="row wrap">
          <Button onClick={() => setAction("publish")}>Publish</Button>
          {hasMessages && <Button onClick={() => setAction("get")}>Get</Button>}
          {name !== "" && <Button onClick={() => setAction("bind")}>Bind</Button>}
          {hasMessages && <Button onClick={() => setAction("purge")}>Purge</Button>}
        </div>
        <Facts facts={factsAbout(item)} />
        {sampled && (
          <div class="inspector-charts">
            {"consumers" in sampled && <LevelsChart sim={sim} levels={sampled} />}
            <RatesChart sim={sim} item={sampled} isExchange={kind === "exchange"} />
          </div>
        )}
        <h4>
          {name === ""
            ? "Each queue is bound to it by its name"
            : counted(bindings.length, "binding")}
        </h4>
        <ul class="live-bindings small">
          {bindings.slice(0, MOST_BINDINGS).map((binding) => (
            <li class="row">
              <span class="grow">
                {binding.source} → {binding.destination}{" "}
                <code class="muted">
                  {[
                    binding.routing_key,
                    ...factsOf(binding.arguments).map((pair) => pair.join("=")),
                  ].join(" ")}
                </code>
              </span>
              <Button kind="quiet" icon="close" label="Unbind" onClick={() => setAction(binding)} />
            </li>
          ))}
          {bindings.length > MOST_BINDINGS && (
            <li class="muted">These are the first {MOST_BINDINGS}.</li>
          )}
        </ul>
      </div>
      {action === "publish" && <Publish {...dialog} />}
      {action === "get" && <Get {...dialog} />}
      {action === "bind" && <Bind {...dialog} />}
      {action === "purge" && (
        <Ask
          title={`Purge ${name}?`}
          verb="Purge"
          isDangerous
          act={async () => change("DELETE", route("contents"))}
          onClose={dialog.onClose}
        >
          <p>Its ready messages are thrown away. Those that consumers hold stay.</p>
        </Ask>
      )}
      {action === "delete" && (
        <Ask
          title={`Delete ${name}?`}
          verb="Delete"
          isDangerous
          act={async () => change("DELETE", route())}
          onClose={dialog.onClose}
        >
          <p>Its {kind === "queue" ? "messages and " : ""}bindings go with it.</p>
        </Ask>
      )}
      {typeof action === "object" && (
        <Ask
          title="Remove this binding?"
          verb="Unbind"
          isDangerous
          act={async () => unbind(action)}
          onClose={dialog.onClose}
        >
          <Facts
            facts={[
              ["From", action.source],
              ["To", action.destination],
              ["Routing key", action.routing_key],
            ]}
          />
        </Ask>
      )}
    </aside>
  );
}
