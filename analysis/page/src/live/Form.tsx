import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Button, Dialog, Field, Notice } from "../design/controls";
import type { Arguments } from "./shapes";

interface FormProps {
  /** The label of its button. */
  verb: string;
  isDangerous?: boolean;
  /** What it resolves to is shown below the fields, and so is an error. */
  submit: () => Promise<ComponentChildren>;
  children?: ComponentChildren;
}

export function Form({ verb, isDangerous, submit, children }: FormProps) {
  const [outcome, setOutcome] = useState<ComponentChildren>();
  const [isBusy, setBusy] = useState(false);
  const onSubmit = async () => {
    if (isBusy) return;
    setBusy(true);
    try {
      setOutcome(await submit());
    } catch (error) {
      setOutcome(<Notice tone="bad">{(error as Error).message}</Notice>);
    }
    setBusy(false);
  };
  return (
    <form
      class="stack live-form"
      onSubmit={(event) => {
        event.preventDefault();
        void onSubmit();
      }}
    >
      {children}
      <div class="row live-submit">
        <Button type="submit" kind={isDangerous ? "danger" : "primary"} aria-busy={isBusy}>
          {verb}
        </Button>
      </div>
      <div class="stack" aria-live="polite">
        {outcome}
      </div>
    </form>
  );
}

interface AskProps extends Omit<FormProps, "submit"> {
  title: string;
  onClose: () => void;
  act: () => Promise<unknown>;
}

/** A form in a dialog, which closes when it has been done. */
export function Ask({ title, onClose, act, ...form }: AskProps) {
  return (
    <Dialog title={title} onClose={onClose}>
      <Form
        {...form}
        submit={() =>
          act()
            .then(onClose)
            .then(() => null)
        }
      />
    </Dialog>
  );
}

interface TextProps {
  label: string;
  hint?: string;
  placeholder?: string;
  value: string;
  onValue: (value: string) => void;
}

export function TextArea({ label, hint, onValue, ...rest }: TextProps) {
  return (
    <Field label={label} hint={hint}>
      <textarea
        class="input"
        rows={3}
        spellcheck={false}
        onInput={(event) => onValue(event.currentTarget.value)}
        {...rest}
      />
    </Field>
  );
}

export const LINES_HINT = "One NAME=VALUE on each line. Quote a value to keep it as text.";

/** Numbers, booleans and quoted text are read as JSON, and anything else is text. */
export function parseLines(text: string): Arguments {
  const entryOf = (line: string): [string, unknown] => {
    const [, name, value] = /^([^=]+)=(.*)$/.exec(line)?.map((part) => part.trim()) ?? [];
    if (!name || value === undefined) throw new Error(`“${line}” is not NAME=VALUE.`);
    try {
      return [name, JSON.parse(value)];
    } catch {
      return [name, value];
    }
  };
  return Object.fromEntries(
    text
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean)
      .map(entryOf),
  );
}

export const factsOf = (given: Arguments) =>
  Object.entries(given).map(
    ([name, value]) => [name, typeof value === "string" ? value : JSON.stringify(value)] as const,
  );
