/** The controls that every view shares. base.css and controls.css also have plain classes. */
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useId, useRef } from "preact/hooks";
import { Icon, type IconName } from "./Icon";
import "./base.css";
import "./controls.css";

export type Tone = "info" | "good" | "warn" | "bad";

type ButtonProps = Omit<JSX.IntrinsicElements["button"], "icon" | "label" | "class"> & {
  kind?: "plain" | "primary" | "quiet" | "danger";
  icon?: IconName;
  /** The name and tooltip of a button that shows only its icon. */
  label?: string;
};

export function Button({ kind = "plain", icon, label, children, ...rest }: ButtonProps) {
  const shape = children === undefined ? "square" : "";
  return (
    <button
      type="button"
      class={`button ${kind} ${shape}`}
      aria-label={label}
      title={label}
      {...rest}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

interface FieldProps {
  label: string;
  hint?: ComponentChildren;
  error?: string;
  children: ComponentChildren;
}

/** A label above one control. */
export function Field({ label, hint, error, children }: FieldProps) {
  return (
    <div class="field">
      <label class="field">
        <span class="field-label">{label}</span>
        {children}
      </label>
      {hint && <small>{hint}</small>}
      {error && (
        <span class="bad" role="alert">
          {error}
        </span>
      )}
    </div>
  );
}

type InputProps = Omit<JSX.IntrinsicElements["input"], "class" | "value"> & {
  value: string;
  onValue?: (value: string) => void;
};

export function Input({ onValue, ...rest }: InputProps) {
  return (
    <input
      class="input"
      autocomplete="off"
      spellcheck={false}
      onInput={(event) => onValue?.(event.currentTarget.value)}
      {...rest}
    />
  );
}

export type Option<T extends string> = T | { value: T; label: string };

interface ChoiceProps<T extends string> {
  /** The spoken name. A Select inside a Field needs none. */
  label?: string;
  value: T;
  options: readonly Option<T>[];
  onValue: (value: T) => void;
}

function spelled<T extends string>(option: Option<T>) {
  return typeof option === "string" ? { value: option, label: option } : option;
}

export function Select<T extends string>({ label, value, options, onValue }: ChoiceProps<T>) {
  return (
    <select
      class="input"
      aria-label={label}
      value={value}
      onChange={(event) => onValue(event.currentTarget.value as T)}
    >
      {options.map(spelled).map((option) => (
        <option key={option.value} value={option.value}>
          {option.label}
        </option>
      ))}
    </select>
  );
}

/** A few choices in a row. They are radio buttons, so the arrow keys work. */
export function Segmented<T extends string>({ label, value, options, onValue }: ChoiceProps<T>) {
  const name = useId();
  return (
    <div class="segmented" role="radiogroup" aria-label={label}>
      {options.map(spelled).map((option) => (
        <label key={option.value}>
          <input
            type="radio"
            name={name}
            checked={option.value === value}
            onChange={() => onValue(option.value)}
          />
          {option.label}
        </label>
      ))}
    </div>
  );
}

interface SliderProps {
  label: string;
  value: number;
  min: number;
  max: number;
  step?: number;
  /** The value in words, with its unit. */
  text: string;
  hint?: ComponentChildren;
  disabled?: boolean;
  onValue: (value: number) => void;
}

export function Slider({ label, text, hint, onValue, ...range }: SliderProps) {
  return (
    <div class="field">
      <span class="field-label" aria-hidden="true">
        <span class="clipped">{label}</span>
        <span class="figure">{text}</span>
      </span>
      <input
        type="range"
        aria-label={label}
        aria-valuetext={text}
        onInput={(event) => onValue(event.currentTarget.valueAsNumber)}
        {...range}
      />
      {hint && <small>{hint}</small>}
    </div>
  );
}

export function Badge({ tone, children }: { tone?: Tone; children: ComponentChildren }) {
  return <span class={tone ? `badge tone-${tone}` : "badge"}>{children}</span>;
}

const toneIcons = { info: "info", good: "check", warn: "warning", bad: "error" } as const;

export function Notice({ tone = "info", children }: { tone?: Tone; children: ComponentChildren }) {
  return (
    <div class={`notice tone-${tone}`} role={tone === "bad" ? "alert" : undefined}>
      <Icon name={toneIcons[tone]} />
      <div class="grow">{children}</div>
    </div>
  );
}

interface EmptyProps {
  icon?: IconName;
  title: string;
  children?: ComponentChildren;
}

/** Stands where there is nothing to show, and says what to do about it. */
export function Empty({ icon = "info", title, children }: EmptyProps) {
  return (
    <div class="empty">
      <Icon name={icon} />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

/** Work under way. `share` is how much of it is done, from 0 to 1. */
export function Busy({ children, share }: { children: ComponentChildren; share?: number }) {
  return (
    <div class="row muted small" role="status">
      <span class="spinner" />
      {children}
      {share !== undefined && <progress value={share} aria-label="Progress" />}
    </div>
  );
}

interface DialogProps {
  title: string;
  onClose: () => void;
  children: ComponentChildren;
}

/** A modal dialog, which is open for as long as it is rendered. */
export function Dialog({ title, onClose, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} class="dialog" aria-label={title} onClose={onClose}>
      <div class="stack">
        <div class="row">
          <h2 class="grow">{title}</h2>
          <Button kind="quiet" icon="close" label="Close" onClick={() => dialog.current?.close()} />
        </div>
        {children}
      </div>
    </dialog>
  );
}

/** Labels on the left, and their values on the right. */
export function Facts({ facts }: { facts: readonly (readonly [string, ComponentChildren])[] }) {
  return (
    <dl class="facts">{facts.flatMap(([label, value]) => [<dt>{label}</dt>, <dd>{value}</dd>])}</dl>
  );
}
