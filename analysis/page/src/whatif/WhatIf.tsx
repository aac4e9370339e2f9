// Changes on the left, and on the right their result beside the old one.

import { useState } from "preact/hooks";
import type { Knob } from "../api/types";
import { amend, href, route } from "../app/route";
import type { ScenarioDocument, Valid } from "../build/document";
import { Button, Empty, Field, Notice, Select } from "../design/controls";
import { useClock } from "../picture/clock";
import { Notes } from "../watch/Answer";
import { faultsOf, keep, keepAsVariant, NO_CHANGE } from "./change";
import { Faults } from "./Faults";
import { Knobs } from "./Knobs";
import { Outcome } from "./Outcome";
import { useWhatIf } from "./useWhatIf";
import "./whatif.css";

const DISPATCH_POLICIES: Record<string, string> = {
  prefetch: "In turn, up to each consumer's prefetch.",
  "round-robin": "In turn, with no prefetch limit.",
  fair: "Only to a consumer with a free worker.",
  "least-unacked": "To whoever holds the fewest. RabbitMQ lacks this.",
  random: "To any that has room. RabbitMQ lacks this.",
};

interface WhatIfProps {
  doc: ScenarioDocument;
  valid: Valid;
}

export function WhatIf(props: WhatIfProps) {
  if (props.valid.topology.parts.some(({ kind }) => kind === "producer"))
    return <Comparison {...props} />;
  return (
    <Empty icon="sliders" title="There is no traffic to change yet">
      <p>Add a producer, a queue and a consumer. Their sliders will be here.</p>
      <a class="button" href={href("build", route.value.parameters)}>
        Go to Build
      </a>
    </Empty>
  );
}

function Comparison({ doc, valid }: WhatIfProps) {
  const { change, setChange, before, after, start, runs, overrides } = useWhatIf(doc.key, valid);
  const [note, setNote] = useState<{ isKept: boolean; text: string; about: string }>();
  const clock = useClock();
  const base = start.value;

  const startFrom = (variant: string) => (variant === before ? undefined : variant);
  const turn = (knob: Knob, value: number) =>
    setChange({
      ...change,
      policies: { ...change.policies, ...knob.with },
      knobs: { ...change.knobs, [knob.path]: value },
    });
  const write = (into: typeof keep) => {
    const tell = (isKept: boolean, text: string) =>
      setNote({ isKept, text, about: doc.text.value });
    if (!overrides) return;
    doc
      .change((edit) => into(edit, after, overrides))
      .then(
        (variant) => {
          setChange({ ...NO_CHANGE, variant: startFrom(variant) });
          tell(
            true,
            `It is in the YAML now${variant && `, in the variant “${variant}”`}. Save writes it to the file.`,
          );
        },
        (refusal: unknown) => tell(false, (refusal as Error).message),
      );
  };

  const variants = [
    { value: "", label: "As written" },
    ...valid.checked.variants.map(({ name }) => name),
  ];
  const policy = base?.own.dispatch && (change.policies.dispatch ?? base.own.dispatch);
  return (
    <div class="what-if">
      <aside class="panel" aria-label="Changes">
        <div class="what-if-controls">
          {variants.length > 1 && (
            <section class="sides">
              <Field label="Before">
                <Select
                  value={before}
                  options={variants}
                  onValue={(variant) => amend({ variant })}
                />
              </Field>
              <Field label="After">
                <Select
                  value={after}
                  options={variants}
                  onValue={(variant) => setChange({ ...change, variant: startFrom(variant) })}
                />
              </Field>
            </section>
          )}
          {base && (
            <>
              <Faults
                topology={base.topology}
                faults={faultsOf(change, base.topology)}
                clock={clock}
                onFaults={(faults) => setChange({ ...change, faults })}
              />
              <Knobs own={base.own} topology={base.topology} change={change} onValue={turn} />
              {policy && (
                <section>
                  <Field label="Dispatch" hint={DISPATCH_POLICIES[policy]}>
                    <Select
                      value={policy}
                      options={Object.keys(DISPATCH_POLICIES)}
                      onValue={(dispatch) => setChange({ ...change, policies: { dispatch } })}
                    />
                  </Field>
                </section>
              )}
            </>
          )}
        </div>
        <footer class="stack">
          {note?.about === doc.text.value && note.isKept === !overrides && (
            <Notice tone={note.isKept ? "good" : "bad"}>{note.text}</Notice>
          )}
          <div class="row">
            <Button
              disabled={!overrides}
              title={`Write the change into the ${after ? `variant ${after}` : "YAML"}`}
              onClick={() => write(keep)}
            >
              Keep
            </Button>
            <Button
              disabled={!overrides}
              title="Add a variant with the change to the YAML"
              onClick={() => write(keepAsVariant)}
            >
              Keep as variant
            </Button>

            <Button
              kind="quiet"
              disabled={!overrides && after === before && !start.error}
              onClick={() => setChange(NO_CHANGE)}
            >
              Reset
            </Button>
          </div>
        </footer>
      </aside>
      <Outcome
        notes={<Notes opened={doc.opened} source={valid.source} />}
        runs={runs}
        isSettled={!start.pending}
        error={start.error}
        onRetry={start.retry}
        clock={clock}
      />
    </div>
  );
}
