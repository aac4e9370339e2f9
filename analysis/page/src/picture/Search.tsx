import { useId, useRef, useState } from "preact/hooks";
import type { Part } from "../api/types";
import { counted } from "../design/format";
import { Icon } from "../design/Icon";
import { useKeys } from "../design/useKeys";
import { kinds } from "./boxes";

const MOST_LISTED = 8;

/** Those whose name holds the text. The shortest come first, and so does an exact match. */
export function partsNamed(parts: Part[], text: string): Part[] {
  const wanted = text.trim().toLowerCase();
  if (!wanted) return [];
  return parts
    .filter(({ name }) => name.toLowerCase().includes(wanted))
    .sort((a, b) => a.name.length - b.name.length);
}

export function Search({ parts, onChoose }: { parts: Part[]; onChoose: (parts: Part[]) => void }) {
  const [text, setText] = useState("");
  const [active, setActive] = useState(0);
  const input = useRef<HTMLInputElement>(null);
  const list = useId();
  useKeys({ "/": () => input.current?.focus() });

  const found = partsNamed(parts, text);
  const choices = [
    ...found.slice(0, MOST_LISTED).map((part) => [part]),
    ...(found.length > 1 ? [found] : []),
  ];
  const type = (typed: string) => {
    setText(typed);
    setActive(0);
  };
  const choose = (choice: Part[] | undefined) => {
    if (!choice) return;
    type("");
    onChoose(choice);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: choices.length - 1 }[event.key];
    if (step !== undefined && choices.length) setActive((active + step) % choices.length);
    else if (event.key === "Enter") choose(choices[active]);
    else if (event.key === "Escape" && text) type("");
    else if (event.key === "Escape") input.current?.blur();
    else return;
    event.preventDefault();
  };
  const isOpen = text.trim() !== "";
  return (
    <div class="search">
      <Icon name="search" />
      <input
        ref={input}
        class="input"
        role="combobox"
        placeholder="Find a part"
        aria-label="Find a part"
        aria-expanded={isOpen}
        aria-controls={list}
        aria-activedescendant={choices.length ? `${list}-${active}` : undefined}
        autocomplete="off"
        spellcheck={false}
        value={text}
        onInput={(event) => type(event.currentTarget.value)}
        onKeyDown={onKeyDown}
        onBlur={() => type("")}
      />
      {isOpen && (
        // The input must keep the focus until the click has arrived.
        <ul
          id={list}
          class="search-list"
          role="listbox"
          onMouseDown={(event) => event.preventDefault()}
        >
          {choices.map((choice, i) => (
            <li
              id={`${list}-${i}`}
              class="row"
              role="option"
              aria-selected={i === active}
              onClick={() => choose(choice)}
            >
              {choice.length > 1
                ? `Show all ${counted(choice.length, "match", "matches")}`
                : choice.map((part) => <Named part={part} />)}
            </li>
          ))}
          {found.length === 0 && <li class="muted">No part has that name.</li>}
        </ul>
      )}
    </div>
  );
}

function Named({ part }: { part: Part }) {
  const { icon, noun } = kinds[part.kind];
  return (
    <>
      <span class={`kind-icon kind-${icon}`}>
        <Icon name={icon} />
      </span>
      <span class="grow clipped">{part.name}</span>
      <small class="muted">{noun}</small>
    </>
  );
}
