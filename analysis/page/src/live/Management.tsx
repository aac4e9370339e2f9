import { useState } from "preact/hooks";
import { Frame, type Tab } from "../app/Frame";
import { amend, route } from "../app/route";
import { Busy, Button, Empty, Field, Input, Notice, Select } from "../design/controls";
import { logIn, login, logOut, useSnapshot } from "./broker";
import { Controls } from "./Controls";
import { Form } from "./Form";
import { Connections, Consumers, Exchanges, opening, Queues } from "./lists";
import { Overview } from "./Overview";
import { Panel } from "./Panel";
import type { Snapshot } from "./shapes";
import "./live.css";

const views = [
  { view: "", label: "Overview", icon: "chart", Body: Overview },
  { view: "queues", label: "Queues", icon: "queue", Body: Queues },
  { view: "exchanges", label: "Exchanges", icon: "exchange", Body: Exchanges },
  { view: "connections", label: "Connections", icon: "relay", Body: Connections },
  { view: "consumers", label: "Consumers", icon: "consumer", Body: Consumers },
] as const satisfies readonly (Tab & { Body: unknown })[];

/** The page of `brokersim serve`. */
export function Management() {
  return login.value ? <Broker user={login.value.user} /> : <LogIn />;
}

function LogIn() {
  const [user, setUser] = useState("");
  const [password, setPassword] = useState("");
  return (
    <Frame title="Log in" isLive>
      <div class="panel stack live-login">
        <h1>Log in to this broker</h1>
        <p class="muted">
          It is a simulated RabbitMQ for tests, which keeps its messages in memory.
        </p>
        <Form verb="Log in" submit={() => logIn(user, password).then(() => null)}>
          <Field label="User" hint="A new broker has guest, with the password guest.">
            <Input value={user} onValue={setUser} autocomplete="username" required autofocus />
          </Field>
          <Field label="Password">
            <Input
              type="password"
              value={password}
              onValue={setPassword}
              autocomplete="current-password"
            />
          </Field>
        </Form>
      </div>
    </Frame>
  );
}

function Broker({ user }: { user: string }) {
  const { view, parameters } = route.value;
  const { snapshot, error } = useSnapshot(parameters.vhost ?? "/");
  const { Body, view: current } = views.find((one) => one.view === view) ?? views[0];
  const actions = (
    <>
      {snapshot && snapshot.vhosts.length > 1 && (
        <Select
          label="Virtual host"
          value={snapshot.vhost}
          options={snapshot.vhosts}
          onValue={(vhost) => amend({ vhost, ...opening() })}
        />
      )}
      <Button kind="quiet" label={`Log out ${user}`} onClick={logOut}>
        Log out
      </Button>
    </>
  );
  return (
    <Frame
      title={snapshot && `as RabbitMQ ${snapshot.overview.rabbitmq_version}`}
      tabs={views}
      current={current}
      actions={actions}
      isLive
    >
      <div class="stack live">
        {snapshot && <Controls snapshot={snapshot} />}
        {error && <Notice tone="bad">{error.message}</Notice>}
        {!snapshot && !error && <Busy>Asking the broker</Busy>}
        {snapshot?.vhosts.length === 0 ? (
          <Empty title={`${user} may use no virtual host`}>
            <p>An administrator can give permissions, through /api/permissions.</p>
          </Empty>
        ) : (
          snapshot && (
            <div class="panel live-body">
              <Body snapshot={snapshot} />
              {["", "consumers", `${parameters.kind ?? ""}s`].includes(current) && (
                <Opened snapshot={snapshot} />
              )}
            </div>
          )
        )}
      </div>
    </Frame>
  );
}

/** The queue or exchange that the route names, for as long as it exists. */
function Opened({ snapshot }: { snapshot: Snapshot }) {
  const { kind, name } = route.value.parameters;
  if ((kind !== "queue" && kind !== "exchange") || name === undefined) return null;
  const item = snapshot[`${kind}s`].find((one) => one.name === name);
  return item ? (
    <Panel
      key={`${kind} ${name}`}
      snapshot={snapshot}
      subject={{ kind, name }}
      item={item}
      onClose={() => amend(opening())}
    />
  ) : null;
}
