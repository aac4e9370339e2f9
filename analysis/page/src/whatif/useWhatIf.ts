// From the controls' state to the one or two runs that answer it.

import { useMemo, useState } from "preact/hooks";
import { api } from "../api/client";
import type { RunSpec, Topology } from "../api/types";
import { route } from "../app/route";
import { useRequest } from "../app/useRequest";
import { sentenceOf, type Valid } from "../build/document";
import {
  type Change,
  FAULT_ACTIONS,
  faultsOf,
  knobsOf,
  NO_CHANGE,
  type Overrides,
  overridesOf,
  policiesOf,
  valueOf,
} from "./change";
import { wordsOf } from "./Knobs";

const AS_WRITTEN = "as written";

/** It lasts as long as the browser's tab, so a reload or another view does not lose it. */
function useChange(key: string): [Change, (change: Change) => void] {
  const [change, setChange] = useState((): Change => {
    try {
      return {
        ...NO_CHANGE,
        ...(JSON.parse(sessionStorage.getItem(key) ?? "{}") as Partial<Change>),
      };
    } catch {
      return NO_CHANGE;
    }
  });
  const remember = (next: Change) => {
    setChange(next);
    try {
      sessionStorage.setItem(key, JSON.stringify(next));
    } catch {
      // The sliders work without it.
    }
  };
  return [change, remember];
}

/** What the answer calls the new run: "prefetch 1", or "your change" if there is more to say. */
function nameOf(change: Change, topology: Topology, { set }: Overrides): string {
  const knobs = knobsOf(topology).filter(({ path }) => path in set);
  const [first, ...others] = [
    ...(set.dispatch ? [`${set.dispatch} dispatch`] : []),
    ...knobs.map((knob) => wordsOf(knob, valueOf(knob, change))),
    ...faultsOf(change, topology).map(
      ({ action, target }) =>
        `${FAULT_ACTIONS[action][1]} ${target.slice(target.indexOf(".") + 1)}`,
    ),
  ];
  return first && others.length === 0 ? first : "your change";
}

/** `before` and `after` are variants, or "" for the scenario as it is written. */
export function useWhatIf(key: string, { source, checked }: Valid) {
  const [change, setChange] = useChange(`what-if ${key}`);
  const known = (name?: string) =>
    name === "" || checked.variants.some((variant) => variant.name === name) ? name : undefined;
  const before = known(route.value.parameters.variant) ?? "";
  const after = known(change.variant) ?? before;

  // Which sliders can do anything, and where they begin, depends on the variant and on the
  // policies.
  const start = useRequest(
    async (signal) => {
      const ask = async (set?: Record<string, string>) => {
        const { topology, mistakes } = await api.check(
          { ...source, variant: after || undefined, set },
          { signal },
        );
        if (!topology) throw new Error(mistakes.slice(0, 1).map(sentenceOf).join());
        return topology;
      };
      const own = after === "" && checked.topology ? checked.topology : await ask();
      const policies = policiesOf(change, own);
      return {
        source,
        after,
        own,
        policies,
        topology: Object.keys(policies).length === 0 ? own : await ask(policies),
      };
    },
    [source, after, JSON.stringify(change.policies)],
  );
  const base = start.value;
  const overrides = base && overridesOf({ ...change, policies: base.policies }, base.topology);
  const isChanged =
    overrides !== undefined && Object.keys(overrides.set).length + overrides.faults.length > 0;

  const runs = useMemo(() => {
    if (!base || !overrides) return undefined;
    const run = (variant: string): RunSpec => ({
      ...base.source,
      variant: variant || undefined,
      name: variant || AS_WRITTEN,
    });
    if (!isChanged) return before === base.after ? [run(before)] : [run(before), run(base.after)];
    const name =
      before === base.after
        ? nameOf(change, base.topology, overrides)
        : `${base.after || AS_WRITTEN}, changed`;
    return [run(before), { ...run(base.after), ...overrides, name }];
  }, [base?.source, base?.after, before, JSON.stringify(overrides)]);

  return {
    change,
    setChange,
    before,
    after,
    start,
    runs,
    overrides: isChanged ? overrides : undefined,
  };
}
