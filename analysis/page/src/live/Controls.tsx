/** What no real broker has: a clock to move, and faults on command. */
import { useState } from "preact/hooks";
import type { Topology } from "../api/types";
import { Badge, Button, Field, Input, Notice, Select } from "../design/controls";
import { formatInstant, formatNumber } from "../design/format";
import { Icon } from "../design/Icon";
import { useKeys } from "../design/useKeys";
import { type Fault, FAULT_ACTIONS, targetsOf, timelineEntry } from "../whatif/change";
import { change, login } from "./broker";
import { blankPart } from "./drawn";
import { Ask } from "./Form";
import type { Snapshot } from "./shapes";

const SPEEDS = [0.1, 0.5, 1, 2, 10, 60, 600, 3600];

export function Controls({ snapshot }: { snapshot: Snapshot }) {
  const { sim } = snapshot;
  const [dialog, setDialog] = useState<"fault" | "reset">();
  const [by, setBy] = useState("1min");
  const [error, setError] = useState<string>();
  const mayControl = login.value?.isAdministrator;
  const control = (name: string, body?: object) => {
    setError(undefined);
    change("POST", `sim/${name}`, body).catch((failure: unknown) =>
      setError((failure as Error).message),
    );
  };
  const toggle = () => control(sim.paused ? "resume" : "pause");
  useKeys({ " ": mayControl ? toggle : undefined });
  const speeds = [...new Set([...SPEEDS, sim.speed])].sort((a, b) => a - b);
  const close = () => setDialog(undefined);
  return (
    <>
      <div class="row wrap live-controls" role="group" aria-label="Clock and faults">
        {mayControl ? (
          <Button
            kind="primary"
            icon={sim.paused ? "play" : "pause"}
            label={sim.paused ? "Resume" : "Pause"}
            onClick={toggle}
          />
        ) : (
          <Icon name="clock" />
        )}
        <strong class="figure live-time" role="timer" aria-label="The broker's time">
          {formatInstant(sim.time_s)}
        </strong>
        {mayControl && (
          <>
            <Select
              label="Speed"
              value={String(sim.speed)}
              options={speeds.map((speed) => ({
                value: String(speed),
                label: `${formatNumber(speed)}×`,
              }))}
              onValue={(speed) => control("speed", { speed: Number(speed) })}
            />
            <form
              class="row"
              onSubmit={(event) => {
                event.preventDefault();
                control("advance", { by });
              }}
            >
              <Button type="submit">Advance by</Button>
              <Input aria-label="Time to advance by" value={by} onValue={setBy} required />
            </form>
          </>
        )}
        {sim.paused && <Badge tone="warn">paused</Badge>}
        <span class="grow" />
        {sim.nodes.map(({ name, state, alarm }) => (
          <Badge tone={state !== "running" ? "bad" : alarm ? "warn" : "good"}>
            {name}: {state === "running" && alarm ? "alarm" : state}
          </Badge>
        ))}
        {mayControl && (
          <>
            <Button icon="fault" onClick={() => setDialog("fault")}>
              Add a fault
            </Button>
            <Button icon="restart" onClick={() => setDialog("reset")}>
              Reset
            </Button>
          </>
        )}
      </div>
      {error !== undefined && <Notice tone="bad">{error}</Notice>}
      {dialog === "fault" && <AddFault snapshot={snapshot} onClose={close} />}
      {dialog === "reset" && (
        <Ask
          title="Reset the broker?"
          verb="Reset"
          isDangerous
          act={() => change("POST", "sim/reset")}
          onClose={close}
        >
          <p>
            It closes every connection, forgets all messages and whatever was declared since it
            began, and starts again at 0:00.
          </p>
        </Ask>
      )}
    </>
  );
}

/** The nodes, and the simulated clients that are connected now. */
function strikable({ sim, connections }: Snapshot): Topology {
  const clients = new Set(
    connections.flatMap((one) => (one.type === "direct" ? (one.user_provided_name ?? []) : [])),
  );
  const parts = [...clients].flatMap((id) =>
    (["producer", "consumer", "shovel"] as const).flatMap((kind) =>
      id.startsWith(`${kind}s.`) ? blankPart(id, kind) : [],
    ),
  );
  const nodes = sim.nodes.map(({ name }) => ({ id: `nodes.${name}`, name }));
  return { parts, nodes, edges: [], knobs: [], duration_s: 0, warmup_s: 0 };
}

function AddFault({ snapshot, onClose }: { snapshot: Snapshot; onClose: () => void }) {
  const [topology] = useState(() => strikable(snapshot));
  const targets = targetsOf(topology);
  const [id, setId] = useState(topology.nodes[0]?.id ?? "");
  const [wanted, setAction] = useState<Fault["action"]>("crash");
  const [seconds, setSeconds] = useState("20");
  const actions = targets.find((target) => target.id === id)?.actions ?? [];
  const action = actions.includes(wanted) ? wanted : "crash";
  // An entry whose time has passed is played at once.
  const fault = { target: id, action, at_s: 0, for_s: Number(seconds), hitsAll: true };
  return (
    <Ask
      title="Add a fault"
      verb="Do it now"
      act={() => change("POST", "sim/timeline", timelineEntry(fault, topology))}
      onClose={onClose}
    >
      <Field label="Where">
        <Select
          value={id}
          options={targets.map((target) => ({ value: target.id, label: target.label }))}
          onValue={setId}
        />
      </Field>
      <Field label="What">
        <Select
          value={action}
          options={actions.map((value) => ({ value, label: FAULT_ACTIONS[value][0] }))}
          onValue={setAction}
        />
      </Field>
      <Field
        label="For how many seconds"
        hint="They are the broker's seconds, so advancing the clock ends it sooner."
      >
        <Input type="number" min={0.001} step="any" required value={seconds} onValue={setSeconds} />
      </Field>
    </Ask>
  );
}
