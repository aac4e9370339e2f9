// One value of the YAML, as a field.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Field, Input, Select } from "../design/controls";
import { unset } from "./changes";
import type { ScenarioDocument } from "./document";
import { Refusal } from "./yaml/edit";
import type { Path } from "./yaml/source";
import { flowOf, quoted, typedValue } from "./yaml/write";

interface TextFieldProps {
  label: string;
  value: string;
  placeholder?: string;
  /** Takes the keyboard, with its text selected, when it appears. */
  takesFocus?: boolean;
  onCommit: (text: string) => Promise<unknown>;
}

/** Commits on Enter, or when it is left. Text that is refused stays in it, with the reason. */
export function TextField({ label, value, placeholder, takesFocus, onCommit }: TextFieldProps) {
  const [typed, setTyped] = useState<string>();
  const [error, setError] = useState<string>();
  const box = useRef<HTMLDivElement>(null);
  const forget = () => {
    setTyped(undefined);
    setError(undefined);
  };
  useLayoutEffect(forget, [value]);
  useLayoutEffect(() => {
    if (takesFocus) box.current?.querySelector("input")?.select();
  }, [takesFocus]);
  return (
    <div ref={box} class="setting">
      <Field label={label} error={error}>
        <Input
          value={typed ?? value}
          placeholder={placeholder}
          aria-invalid={error !== undefined}
          onValue={setTyped}
          onChange={({ currentTarget }) => {
            if (currentTarget.value === value) forget();
            else
              onCommit(currentTarget.value).then(forget, (refusal: unknown) =>
                setError((refusal as Error).message),
              );
          }}
          onKeyDown={(event) => {
            if (event.key === "Escape") forget();
          }}
        />
      </Field>
    </div>
  );
}

export interface SettingForm {
  label: string;
  /** What holds if the YAML has no value, or an example. */
  usual: string;
  options?: string[];
  /** It is text, whatever it looks like, unless it is a map. */
  isText?: boolean;
}

type SettingProps = SettingForm & { doc: ScenarioDocument; path: Path; takesFocus?: boolean };

export function Setting({ doc, path, label, usual, options, isText, takesFocus }: SettingProps) {
  const [error, setError] = useState<string>();
  const source = doc.validYaml.value;
  const value =
    source.textAt(path) ??
    (source.at(path) && source.has(path)
      ? flowOf(source, source.at(path), true).replace(/^null$/, "")
      : "");
  const commit = (text: string) =>
    doc.change((edit) => {
      const written = isText && !text.startsWith("{") ? quoted(text) : typedValue(text);
      if (text.trim() === "") unset(edit, path);
      else if (written === undefined)
        throw new Refusal("This is not a value in YAML. Check its brackets and quotes.");
      else edit.set(path, written);
    });
  if (!options)
    return (
      <TextField
        label={label}
        value={value}
        placeholder={usual}
        takesFocus={takesFocus}
        onCommit={commit}
      />
    );
  const choose = (option: string) => {
    setError(undefined);
    commit(option).catch((refusal: unknown) => setError((refusal as Error).message));
  };
  return (
    <div class="setting">
      <Field label={label} error={error}>
        <Select
          value={value || usual}
          options={[...new Set([...options, value || usual])]}
          onValue={choose}
        />
      </Field>
    </div>
  );
}
