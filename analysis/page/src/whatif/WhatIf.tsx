// Changes on the left, and on the right their result beside the old one.

import { useMemo, useState } from "preact/hooks";
import { api } from "../api/client";
import type { RunSpec, Topology } from "../api/types";
import { amend, route } from "../app/route";
import { useRequest } from "../app/useRequest";
import { type ScenarioDocument, sentenceOf, type Valid } from "../build/document";
import { Button, Field, Notice, Select, type Tone } from "../design/controls";
import { useClock } from "../picture/clock";
import {
  type Change,
  faultsOf,
  keep,
  keepAsVariant,
  knobsOf,
  NO_CHANGE,
  type Overrides,
  overridesOf,
} from "./change";
import { Faults } from "./Faults";
import { Knobs, wordsOf } from "./Knobs";
import { Outcome } from "./Outcome";
import "./whatif.css";

const AS_WRITTEN = "as written";

const DISPATCH_POLICIES: Record<string, string> = {
  prefetch: "In turn, up to each consumer's prefetch.",
  "round-robin": "In turn, with no prefetch limit.",
  fair: "Only to a consumer with a free worker. This sets the prefetch.",
  "least-unacked": "To whoever holds the fewest. RabbitMQ lacks this.",
  random: "To any that has room. RabbitMQ lacks this.",
};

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

/** A name that the answer's sentence can begin with: "prefetch 1", or "the change" if there is more to say. */
function nameOf(change: Change, topology: Topology, { set, faults }: Overrides): string {
  const knobs = knobsOf(topology).filter(({ path }) => path in set);
  const words = [
    ...(set.dispatch ? [`${set.dispatch} dispatch`] : []),
    ...knobs.map((knob) => wordsOf(knob, change.knobs[knob.path] ?? knob.value)),
  ];
  if (words.length === 0) return faults.length === 1 ? "the fault" : "the set of faults";
  return words.length === 1 && faults.length === 0 && words[0] ? words[0] : "the change";
}

export function WhatIf({
  doc,
  valid: { source, checked },
}: {
  doc: ScenarioDocument;
  valid: Valid;
}) {
  const [stored, setChange] = useChange(`what-if ${doc.key}`);
  const [note, setNote] = useState<{ tone: Tone; text: string; about: string }>();
  const clock = useClock();
  const variants = checked.variants.map(({ name }) => name);
  const known = (name?: string) =>
    name === "" || variants.includes(name ?? "") ? name : undefined;
  const before = known(route.value.parameters.variant) ?? "";
  const after = known(stored.variant) ?? before;

  // Which sliders can do anything depends on the dispatch policy.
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
      const own = await ask();
      const dispatch =
        own.dispatch === undefined || own.dispatch === stored.dispatch
          ? undefined
          : stored.dispatch;
      return {
        source,
        after,
        own,
        dispatch,
        topology: dispatch === undefined ? own : await ask({ dispatch }),
      };
    },
    [source, after, stored.dispatch],
  );
  const base = start.value;
  const change = { ...stored, dispatch: base?.dispatch };
  const overrides = base && overridesOf(change, base.topology);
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
        : `${base.after || AS_WRITTEN} with the change`;
    return [run(before), { ...run(base.after), ...overrides, name }];
  }, [base?.source, base?.after, before, JSON.stringify(overrides)]);

  const tell = (tone: Tone, text: string) => setNote({ tone, text, about: doc.text.value });
  const write = (isNewVariant: boolean) => {
    if (!overrides) return;
    const kept = doc.change((edit) => {
      if (isNewVariant) return keepAsVariant(edit, after, overrides);
      keep(edit, after, overrides);
      return after;
    });
    kept.then(
      (variant) => {
        setChange({ ...NO_CHANGE, variant: variant === before ? undefined : variant });
        tell(
          "good",
          `It is in the YAML now${variant && `, in the variant ${variant}`}. Save writes it to the file.`,
        );
      },
      (refusal: unknown) => tell("bad", (refusal as Error).message),
    );
  };

  const choices = [{ value: "", label: "As written" }, ...variants];
  const policy = base?.dispatch ?? base?.own.dispatch;
  return (
    <div class="what-if">
      <aside class="panel" aria-label="Changes">
        <div class="what-if-controls">
          {variants.length > 0 && (
            <section class="sides">
              <Field label="Before">
                <Select
                  value={before}
                  options={choices}
                  onValue={(variant) => amend({ variant })}
                />
              </Field>
              <Field label="After">
                <Select
                  value={after}
                  options={choices}
                  onValue={(variant) =>
                    setChange({ ...stored, variant: variant === before ? undefined : variant })
                  }
                />
              </Field>
            </section>
          )}
          {base && (
            <>
              <Knobs
                topology={base.topology}
                values={change.knobs}
                onValue={(path, value) =>
                  setChange({ ...stored, knobs: { ...stored.knobs, [path]: value } })
                }
              />
              {policy !== undefined && (
                <section>
                  <Field label="Dispatch" hint={DISPATCH_POLICIES[policy]}>
                    <Select
                      value={policy}
                      options={Object.keys(DISPATCH_POLICIES)}
                      onValue={(dispatch) => setChange({ ...stored, dispatch })}
                    />
                  </Field>
                </section>
              )}
              <Faults
                topology={base.topology}
                faults={faultsOf(change, base.topology)}
                clock={clock}
                onFaults={(faults) => setChange({ ...stored, faults })}
              />
            </>
          )}
        </div>
        <footer class="stack">
          {!isChanged && note?.about === doc.text.value && note.tone === "good" && (
            <Notice tone="good">{note.text}</Notice>
          )}
          {isChanged && note?.about === doc.text.value && note.tone === "bad" && (
            <Notice tone="bad">{note.text}</Notice>
          )}
          <div class="row">
            <Button
              disabled={!isChanged}
              title={
                after
                  ? `Write the change into the variant ${after}`
                  : "Write the change into the YAML"
              }
              onClick={() => write(false)}
            >
              Keep
            </Button>
            <Button
              disabled={!isChanged}
              title="Add a variant with the change to the YAML"
              onClick={() => write(true)}
            >
              Keep as variant
            </Button>
            <span class="grow" />
            <Button
              kind="quiet"
              disabled={!isChanged && after === before && !start.error}
              onClick={() => setChange(NO_CHANGE)}
            >
              Reset
            </Button>
          </div>
        </footer>
      </aside>
      <Outcome
        runs={runs}
        isSettled={!start.pending}
        error={start.error}
        onRetry={start.retry}
        clock={clock}
      />
    </div>
  );
}
