// CodeMirror, set up for a scenario.

import {
  acceptCompletion,
  autocompletion,
  closeBrackets,
  closeBracketsKeymap,
  type CompletionSource,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { lintGutter } from "@codemirror/lint";
import { type Extension, StateEffect, StateField } from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  EditorView,
  hoverTooltip,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { api } from "../../api/client";
import type { Topology } from "../../api/types";
import type { ScenarioDocument } from "../document";
import { quoted } from "../yaml/write";
import { helpAt, type Schema, settingAt, suggest } from "./schema";

let knownSchema: Schema | undefined;

/** Without the server there is no help, and typing goes on. */
async function schema(): Promise<Schema> {
  knownSchema ??= (await api.schema().catch(() => undefined)) as Schema | undefined;
  return knownSchema ?? {};
}

function namesFor(key: string, { parts, nodes }: Pick<Topology, "parts" | "nodes">): string[] {
  const of = (...kinds: string[]) => parts.filter((part) => kinds.includes(part.kind));
  if (/^(crash|stop|freeze)$/.test(key))
    return [...of("producer", "consumer"), ...nodes].map(({ id }) => id);
  if (/^(power_off|drain)$/.test(key)) return nodes.map(({ id }) => id);
  if (/^(purge|delete)$/.test(key)) return of("queue").map(({ id }) => id);
  if (/^nodes?$/.test(key)) return nodes.map(({ name }) => name);
  if (/(^|-)exchange$|^source$/.test(key)) return of("exchange").map(({ name }) => name);
  if (key === "destination") return of("queue", "exchange").map(({ name }) => name);
  return /(^|-)queue$|routing[_-]key$/.test(key) ? of("queue").map(({ name }) => name) : [];
}

function completion(doc: ScenarioDocument): CompletionSource {
  return async ({ state, pos, explicit }) => {
    if (!explicit && !/[\w.]$|: $/.test(state.sliceDoc(Math.max(0, pos - 2), pos))) return null;
    const topology = doc.valid.value?.topology ?? { parts: [], nodes: [] };
    const found = suggest(await schema(), state.doc.toString(), pos, (key) =>
      namesFor(key, topology).map(quoted),
    );
    if (!found) return null;
    // A word that is typed out needs no list, and Enter then begins a new line.
    if (found.options.some(({ apply }) => apply === state.sliceDoc(found.from, pos))) return null;
    return {
      from: found.from,
      options: found.options.map(({ detail, ...option }) => ({ ...option, info: detail })),
    };
  };
}

function hoverHelp(doc: ScenarioDocument): Extension {
  return hoverTooltip(async (_, offset) => {
    const root = await schema();
    const source = doc.yaml.value;
    const path = source.pathAt(offset);
    const [key, from] = [path.at(-1), source.span(path)?.from];
    if (
      typeof key !== "string" ||
      from === undefined ||
      offset < from ||
      offset > from + key.length
    )
      return null;
    const { description = "", values, areAll } = helpAt(root, settingAt(source, path));
    const dom = document.createElement("div");
    dom.className = "yaml-help";
    dom.textContent =
      `${description} ${values.length > 0 ? `${areAll ? "One of" : "Such as"}: ${values.join(", ")}.` : ""}`.trim();
    return dom.textContent
      ? { pos: from, end: from + key.length, above: true, create: () => ({ dom }) }
      : null;
  });
}

/** Marks the text of what is selected in the picture. */
export const markSelected = StateEffect.define<{ from: number; to: number }[]>();

const selectedText = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(marks, { changes, effects }) {
    const spans = effects.find((effect) => effect.is(markSelected))?.value;
    const mark = Decoration.mark({ class: "yaml-selected" });
    return spans
      ? Decoration.set(
          spans.filter(({ from, to }) => from < to).map(({ from, to }) => mark.range(from, to)),
          true,
        )
      : marks.map(changes);
  },
  provide: (field) => EditorView.decorations.from(field),
});

/** A line that wraps goes on further in than it began, so that the YAML's structure still shows. */
const hangingIndent = EditorView.decorations.of(({ state: { doc }, viewport }) => {
  const marks = [];
  for (
    let number = doc.lineAt(viewport.from).number;
    number <= doc.lineAt(viewport.to).number;
    number++
  ) {
    const { from, text } = doc.line(number);
    const style = `--hang: ${Math.max(0, text.search(/[^ -]/)) + 2}ch`;
    marks.push(Decoration.line({ attributes: { style } }).range(from));
  }
  return Decoration.set(marks);
});

export function extensions(doc: ScenarioDocument): Extension {
  return [
    history(),
    yaml(),
    syntaxHighlighting(classHighlighter),
    lintGutter(),
    lineNumbers(),
    bracketMatching(),
    closeBrackets(),
    autocompletion({
      override: [completion(doc)],
      icons: false,
      activateOnCompletion: ({ apply }) => /(: |\.)$/.test(String(apply)),
    }),
    hoverHelp(doc),
    selectedText,
    EditorView.lineWrapping,
    hangingIndent,
    EditorView.contentAttributes.of({
      "aria-label": "The scenario's YAML. Escape and then Tab leaves it.",
    }),
    keymap.of([
      { key: "Tab", run: acceptCompletion },
      indentWithTab,
      ...closeBracketsKeymap,
      ...defaultKeymap,
      ...historyKeymap,
    ]),
  ];
}
