/** The dialogs that change the broker: declare, bind, publish and get. */
import { useState } from "preact/hooks";
import { Badge, Dialog, Facts, Field, Input, Notice, Segmented, Select } from "../design/controls";
import { formatBytes } from "../design/format";
import { api, change, inRoute } from "./broker";
import { Ask, factsOf, Form, LINES_HINT, parseLines, TextArea } from "./Form";
import { exchangeName, type Message, type Snapshot } from "./shapes";

export interface Subject {
  kind: "queue" | "exchange";
  name: string;
}

interface ActionProps {
  snapshot: Snapshot;
  subject: Subject;
  onClose: () => void;
}

const types = {
  queue: ["classic", "quorum", "stream"],
  exchange: ["direct", "fanout", "topic", "headers"],
} as const;

export function Declare(props: {
  vhost: string;
  kind: Subject["kind"];
  onDone: (name: string) => void;
  onClose: () => void;
}) {
  const { vhost, kind } = props;
  const [name, setName] = useState("");
  const [type, setType] = useState<string>(types[kind][0]);
  const [life, setLife] = useState("Durable");
  const [lines, setLines] = useState("");
  const act = async () => {
    const given = parseLines(lines);
    const body =
      kind === "queue"
        ? { arguments: { "x-queue-type": type, ...given } }
        : { type, arguments: given };
    await change("PUT", api(`${kind}s`, vhost, name), { ...body, durable: life === "Durable" });
    props.onDone(name);
  };
  return (
    <Ask title={`New ${kind}`} verb="Declare" act={act} onClose={props.onClose}>
      <Field label="Name">
        <Input value={name} onValue={setName} required autofocus />
      </Field>
      <div class="row wrap">
        <Segmented label="Type" value={type} options={types[kind]} onValue={setType} />
        <Segmented
          label="Durability"
          value={life}
          options={["Durable", "Transient"]}
          onValue={setLife}
        />
      </div>
      <TextArea
        label="Arguments"
        hint={LINES_HINT}
        placeholder={kind === "queue" ? "x-message-ttl=60000" : "alternate-exchange=leftovers"}
        value={lines}
        onValue={setLines}
      />
    </Ask>
  );
}

export function Bind({ snapshot, subject, onClose }: ActionProps) {
  // The user's own exchanges come before the built-in ones.
  const exchanges = snapshot.exchanges
    .map(({ name }) => name)
    .filter(Boolean)
    .sort((a, b) => Number(a.startsWith("amq.")) - Number(b.startsWith("amq.")));
  const targets = [
    ...snapshot.queues.map(({ name }) => ({ value: `q${name}`, label: `${name} (queue)` })),
    ...exchanges.map((name) => ({ value: `e${name}`, label: `${name} (exchange)` })),
  ];
  const isQueue = subject.kind === "queue";
  const [source, setSource] = useState(isQueue ? (exchanges[0] ?? "") : subject.name);
  const [target, setTarget] = useState(isQueue ? `q${subject.name}` : (targets[0]?.value ?? ""));
  const [key, setKey] = useState("");
  const [lines, setLines] = useState("");
  const act = async () =>
    change(
      "POST",
      api("bindings", snapshot.vhost, "e", source, target.slice(0, 1), target.slice(1)),
      {
        routing_key: key,
        arguments: parseLines(lines),
      },
    );
  return (
    <Ask title="New binding" verb="Bind" act={act} onClose={onClose}>
      <Field label="From the exchange">
        <Select value={source} options={exchanges} onValue={setSource} />
      </Field>
      <Field label="To">
        <Select value={target} options={targets} onValue={setTarget} />
      </Field>
      <Field label="Routing key">
        <Input value={key} onValue={setKey} autofocus />
      </Field>
      <TextArea label="Arguments" hint={LINES_HINT} value={lines} onValue={setLines} />
    </Ask>
  );
}

/** A queue is published to through the default exchange. */
export function Publish({ snapshot, subject, onClose }: ActionProps) {
  const isQueue = subject.kind === "queue";
  const [key, setKey] = useState(isQueue ? subject.name : "");
  const [payload, setPayload] = useState("");
  const [lines, setLines] = useState("");
  const [mode, setMode] = useState("Persistent");
  const [sent, setSent] = useState(0);
  const submit = async () => {
    const route = api("exchanges", snapshot.vhost, inRoute(isQueue ? "" : subject.name), "publish");
    const { routed } = await change<{ routed: boolean }>("POST", route, {
      routing_key: key,
      payload,
      payload_encoding: "string",
      properties: { delivery_mode: mode === "Persistent" ? 2 : 1, headers: parseLines(lines) },
    });
    setSent(sent + 1);
    return (
      <Notice tone={routed ? "good" : "warn"}>
        Message {sent + 1} was published{routed ? ", and routed." : ", but reached no queue."}
      </Notice>
    );
  };
  return (
    <Dialog title={`Publish to ${exchangeName(subject.name)}`} onClose={onClose}>
      <Form verb="Publish" submit={submit}>
        {!isQueue && (
          <Field label="Routing key">
            <Input value={key} onValue={setKey} autofocus />
          </Field>
        )}
        <TextArea label="Payload" value={payload} onValue={setPayload} />
        <TextArea label="Headers" hint={LINES_HINT} value={lines} onValue={setLines} />
        <div class="row">
          <Segmented
            label="Delivery mode"
            value={mode}
            options={["Persistent", "Transient"]}
            onValue={setMode}
          />
        </div>
      </Form>
    </Dialog>
  );
}

const MOST_SHOWN_BYTES = 5000;
const afterwards = [
  { value: "ack_requeue_true", label: "Put them back" },
  { value: "ack_requeue_false", label: "Ack them, which removes them" },
  { value: "reject_requeue_false", label: "Reject them, which dead-letters or drops them" },
];

export function Get({ snapshot, subject, onClose }: ActionProps) {
  const [count, setCount] = useState("1");
  const [ackmode, setAckmode] = useState("ack_requeue_true");
  const submit = async () => {
    const messages = await change<Message[]>(
      "POST",
      api("queues", snapshot.vhost, subject.name, "get"),
      {
        count: Number(count),
        ackmode,
        encoding: "auto",
        truncate: MOST_SHOWN_BYTES,
      },
    );
    if (messages.length === 0) return <Notice>No message is ready in this queue.</Notice>;
    return messages.map((message) => <Fetched message={message} />);
  };
  return (
    <Dialog title={`Get from ${subject.name}`} onClose={onClose}>
      <Form verb="Get" submit={submit}>
        <Field label="How many">
          <Input type="number" min={1} max={100} required value={count} onValue={setCount} />
        </Field>
        <Field label="Afterwards" hint="A message that is put back counts as redelivered.">
          <Select value={ackmode} options={afterwards} onValue={setAckmode} />
        </Field>
      </Form>
    </Dialog>
  );
}

function Fetched({ message }: { message: Message }) {
  const { exchange, routing_key, properties, payload, payload_bytes } = message;
  return (
    <article class="panel padded stack" aria-label="Message">
      <div class="row wrap">
        <Badge>{formatBytes(payload_bytes)}</Badge>
        {payload_bytes > MOST_SHOWN_BYTES && <Badge>cut short</Badge>}
        {message.payload_encoding === "base64" && <Badge>in base64</Badge>}
        {message.redelivered && <Badge tone="warn">redelivered</Badge>}
      </div>
      <pre class="live-payload">{payload}</pre>
      <Facts
        facts={[
          ["Exchange", exchangeName(exchange)],
          ["Routing key", routing_key],
          ...factsOf(properties),
        ]}
      />
    </article>
  );
}
