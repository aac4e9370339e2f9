// Faults to add to the timeline.

import type { Topology } from "../api/types";
import { Button, Segmented, Select, Slider } from "../design/controls";
import { formatDuration, formatInstant } from "../design/format";
import type { Clock } from "../picture/clock";
import { type Fault, FAULT_ACTIONS, targetsOf } from "./change";

/** A round time that divides the run into 30 to 120 steps. */
function stepOf(duration_s: number): number {
  const steps = [0.001, 0.01, 0.05, 0.1, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600];
  return (
    steps.find((step) => duration_s / step <= 120) ?? 3600 * Math.ceil(duration_s / 3600 / 120)
  );
}

interface FaultsProps {
  topology: Topology;
  faults: Fault[];
  /** A new fault begins at its cursor, if that has been moved and stands still. */
  clock: Clock;
  onFaults: (faults: Fault[]) => void;
}

export function Faults({ topology, faults, clock, onFaults }: FaultsProps) {
  const targets = targetsOf(topology);
  const step = stepOf(topology.duration_s);
  const last = Math.ceil(topology.duration_s / step) - 1;
  const seconds = (steps: number) => Number((steps * step).toPrecision(10));
  const [first] = targets;
  const add = () => {
    const cursor = clock.playing.peek() ? 0 : Math.round(clock.time.peek() / step);
    const at_s = seconds(cursor > 0 && cursor <= last ? cursor : Math.floor((last + 1) * 0.4));
    if (first)
      onFaults([
        ...faults,
        {
          target: first.id,
          action: first.actions[0] ?? "crash",
          at_s,
          for_s: seconds(Math.ceil(last / 10) || 1),
          hitsAll: false,
        },
      ]);
  };

  const card = (fault: Fault, index: number) => {
    const update = (change: Partial<Fault>) =>
      onFaults(faults.map((other) => (other === fault ? { ...fault, ...change } : other)));
    const target = targets.find(({ id }) => id === fault.target);
    const aim = (id: string) => {
      const actions = targets.find((other) => other.id === id)?.actions ?? [];
      update({ target: id, action: actions.includes(fault.action) ? fault.action : actions[0] });
    };
    return (
      <div key={index} class="stack fault" role="group" aria-label={`Fault ${index + 1}`}>
        <div class="row">
          <Select
            label="What it strikes"
            value={fault.target}
            options={targets.map(({ id, label }) => ({ value: id, label }))}
            onValue={aim}
          />
          <Button
            kind="quiet"
            icon="close"
            label="Remove the fault"
            onClick={() => onFaults(faults.filter((other) => other !== fault))}
          />
        </div>
        <Select
          label="What happens"
          value={fault.action}
          options={(target?.actions ?? []).map((value) => ({
            value,
            label: FAULT_ACTIONS[value][0],
          }))}
          onValue={(action) => update({ action })}
        />
        {target && target.instances > 1 && (
          <Segmented
            label="Instances"
            value={fault.hitsAll ? "all" : "one"}
            options={[
              { value: "one", label: "One instance" },
              { value: "all", label: `All ${target.instances}` },
            ]}
            onValue={(value) => update({ hitsAll: value === "all" })}
          />
        )}
        <Slider
          label="At"
          text={formatInstant(fault.at_s, step < 1 ? 3 : 0)}
          min={0}
          max={last}
          value={Math.round(fault.at_s / step)}
          onValue={(steps) => update({ at_s: seconds(steps) })}
        />
        {fault.action !== "purge" && (
          <Slider
            label="For"
            text={formatDuration(fault.for_s)}
            min={1}
            max={last + 1}
            value={Math.round(fault.for_s / step)}
            onValue={(steps) => update({ for_s: seconds(steps) })}
          />
        )}
      </div>
    );
  };

  return (
    <section aria-label="Faults">
      {faults.map(card)}
      <Button icon="fault" disabled={!first} onClick={add}>
        Add a fault
      </Button>
    </section>
  );
}
