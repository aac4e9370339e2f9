import type { Topology } from "../api/types";
import { Segmented, Select } from "../design/controls";

/** The names of the run in the picture, and of the one beside it or "". */
export interface Choice {
  variant: string;
  beside: string;
}

/** A small scenario opens with its first run beside the one that the answer compares it with. */
export function choiceOf(
  names: string[],
  topology: Topology | null | undefined,
  asked: Partial<Choice>,
  answer = "",
): Choice {
  const variant = names.find((name) => name === asked.variant) ?? names[0] ?? "";
  const others = names.filter((name) => name !== variant);
  const isSmall = topology != null && topology.parts.length <= 5 && topology.nodes.length <= 3;
  const compared = others.find((name) =>
    [`“${name}”`, `${name} dispatch`].some(
      (words) => answer.includes(`, ${words} cuts `) || answer.includes(`, ${words} raises `),
    ),
  );
  if (asked.beside === undefined)
    return { variant, beside: (isSmall && (compared ?? others[0])) || "" };
  return { variant, beside: others.find((name) => name === asked.beside) ?? "" };
}

/** Longer than this, the names do not fit in a row. */
const MOST_LETTERS = 62;

export function RunChoice({
  names,
  choice,
  onChoice,
}: {
  names: string[];
  choice: Choice;
  onChoice: (choice: Choice) => void;
}) {
  if (names.length < 2) return null;
  const { variant, beside } = choice;
  const Chooser = names.join("    ").length > MOST_LETTERS ? Select : Segmented;
  const others = names
    .filter((name) => name !== variant)
    .map((name) => ({ value: name, label: `beside ${name}` }));
  return (
    <>
      <Chooser
        label="Variant"
        value={variant}
        options={names}
        onValue={(chosen) =>
          onChoice({ variant: chosen, beside: chosen === beside ? variant : beside })
        }
      />
      <Select
        label="Side by side with"
        value={beside}
        options={[{ value: "", label: "alone" }, ...others]}
        onValue={(chosen) => onChoice({ variant, beside: chosen })}
      />
    </>
  );
}
