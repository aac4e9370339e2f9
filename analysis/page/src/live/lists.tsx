/** The tables of queues, exchanges, connections and consumers. */
import { useState } from "preact/hooks";
import { amend, href, route } from "../app/route";
import { Badge, Button } from "../design/controls";
import { formatRate } from "../design/format";
import { Declare, type Subject } from "./actions";
import { api, change } from "./broker";
import { Ask } from "./Form";
import {
  type Connection,
  type Consumer,
  type Counted,
  type Counter,
  exchangeName,
  nodeName,
  rateOf,
  type Snapshot,
} from "./shapes";
import { type Column, Table } from "./Table";

interface ListProps {
  snapshot: Snapshot;
}

/** The route's parameters that open a queue or an exchange. */
export const opening = (subject?: Subject) => ({ kind: subject?.kind, name: subject?.name });

function Name(subject: Subject) {
  const { view, parameters } = route.value;
  return (
    <a href={href(view, { ...parameters, ...opening(subject) })}>{exchangeName(subject.name)}</a>
  );
}

const isOpen = (kind: Subject["kind"]) => (row: { name: string }) =>
  route.value.parameters.kind === kind && route.value.parameters.name === row.name;

function rate<T>(label: string, value: (row: T) => number): Column<T> {
  return { label, value, show: (row) => formatRate(value(row)) };
}

const counter = (label: string, name: Counter) => rate<Counted>(label, (row) => rateOf(row, name));

const state: Column<{ state: string }> = {
  label: "State",
  value: (row) => row.state,
  show: (row) => <Badge tone={row.state === "running" ? "good" : "bad"}>{row.state}</Badge>,
};

const node = ({ sim }: Snapshot): Column<{ node: string }>[] =>
  sim.nodes.length > 1 ? [{ label: "Node", value: (row) => nodeName(row.node) }] : [];

export function NewButton({ snapshot, kind }: ListProps & { kind: Subject["kind"] }) {
  const [isAsking, setAsking] = useState(false);
  return (
    <>
      <Button icon="plus" onClick={() => setAsking(true)}>
        New {kind}
      </Button>
      {isAsking && (
        <Declare
          vhost={snapshot.vhost}
          kind={kind}
          onDone={(name) => amend(opening({ kind, name }))}
          onClose={() => setAsking(false)}
        />
      )}
    </>
  );
}

export function howToConnect({ overview }: Snapshot): string {
  const port = overview.listeners.find(({ protocol }) => protocol === "amqp")?.port;
  return port ? `Point an AMQP client at ${location.hostname}:${port}.` : "No node is running.";
}

export function Queues({ snapshot }: ListProps) {
  return (
    <Table
      noun="queue"
      icon="queue"
      rows={snapshot.queues}
      advice="Declare one here, or from your application."
      tools={<NewButton snapshot={snapshot} kind="queue" />}
      isCurrent={isOpen("queue")}
      columns={[
        {
          label: "Name",
          value: (row) => row.name,
          show: (row) => <Name kind="queue" name={row.name} />,
        },
        { label: "Type", value: (row) => row.type },
        ...node(snapshot),
        state,
        { label: "Ready", value: (row) => row.messages_ready },
        { label: "Unacked", value: (row) => row.messages_unacknowledged },
        { label: "Consumers", value: (row) => row.consumers },
        counter("Incoming", "publish"),
        counter("Delivered", "deliver_get"),
        counter("Acked", "ack"),
      ]}
    />
  );
}

export function Exchanges({ snapshot }: ListProps) {
  const bound = new Map<string, number>();
  for (const { source } of snapshot.bindings) bound.set(source, (bound.get(source) ?? 0) + 1);
  return (
    <Table
      noun="exchange"
      icon="exchange"
      rows={snapshot.exchanges}
      advice="Declare one here, or from your application."
      tools={<NewButton snapshot={snapshot} kind="exchange" />}
      isCurrent={isOpen("exchange")}
      columns={[
        {
          label: "Name",
          value: (row) => row.name,
          show: (row) => <Name kind="exchange" name={row.name} />,
        },
        { label: "Type", value: (row) => row.type },
        { label: "Bindings", value: (row) => bound.get(row.name) ?? 0 },
        counter("In", "publish_in"),
        counter("Out", "publish_out"),
      ]}
    />
  );
}

export function Connections({ snapshot }: ListProps) {
  const [closing, setClosing] = useState<string>();
  const ofChannels = (label: string, name: Counter) => {
    const sums = new Map<string, number>();
    for (const channel of snapshot.channels) {
      const owner = channel.connection_details.name;
      sums.set(owner, (sums.get(owner) ?? 0) + rateOf(channel, name));
    }
    return rate<Connection>(label, (row) => sums.get(row.name) ?? 0);
  };
  const closeButton = ({ type, name }: Connection) =>
    type === "network" && (
      <Button kind="quiet" icon="close" label={`Close ${name}`} onClick={() => setClosing(name)} />
    );
  return (
    <>
      <Table
        noun="connection"
        icon="relay"
        rows={snapshot.connections}
        advice={howToConnect(snapshot)}
        columns={[
          {
            label: "Name",
            value: ({ type, name, user_provided_name: own }) =>
              type === "network" && own ? `${own} (${name})` : name,
          },
          { label: "User", value: (row) => row.user },
          ...node(snapshot),
          state,
          { label: "Channels", value: (row) => row.channels },
          ofChannels("Published", "publish"),
          ofChannels("Delivered", "deliver_get"),
          ...(snapshot.connections.some(({ type }) => type === "network")
            ? [{ label: "Close", value: () => "", show: closeButton }]
            : []),
        ]}
      />
      {closing !== undefined && (
        <Ask
          title="Close this connection?"
          verb="Close it"
          isDangerous
          act={async () => change("DELETE", api("connections", closing))}
          onClose={() => setClosing(undefined)}
        >
          <p>What {closing} has not acked goes back to its queues.</p>
        </Ask>
      )}
    </>
  );
}

export function Consumers({ snapshot }: ListProps) {
  const channels = new Map(snapshot.channels.map((channel) => [channel.name, channel]));
  return (
    <Table
      noun="consumer"
      icon="consumer"
      rows={snapshot.consumers}
      advice={howToConnect(snapshot)}
      columns={[
        {
          label: "Queue",
          value: (row) => row.queue.name,
          show: (row) => <Name kind="queue" name={row.queue.name} />,
        },
        { label: "Channel", value: (row) => row.channel_details.name },
        { label: "Tag", value: (row) => row.consumer_tag },
        { label: "Status", value: (row) => row.activity_status.replace("_", " ") },
        { label: "Acks", value: (row) => (row.ack_required ? "manual" : "automatic") },
        {
          label: "Prefetch",
          value: (row) => row.prefetch_count,
          show: (row) => row.prefetch_count || "no limit",
        },
        {
          label: "Unacked on its channel",
          value: (row) => channels.get(row.channel_details.name)?.messages_unacknowledged ?? 0,
        },
        rate<Consumer>("Delivered on its channel", (row) =>
          rateOf(channels.get(row.channel_details.name), "deliver_get"),
        ),
      ]}
    />
  );
}
