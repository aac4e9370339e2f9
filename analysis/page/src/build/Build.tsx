// The picture and the YAML side by side. Each follows the other.

import { useMemo, useState } from "preact/hooks";
import type { Edge, Part, PartId, Topology } from "../api/types";
import { Button, Empty, Notice, type Tone } from "../design/controls";
import { counted } from "../design/format";
import { Picture } from "../picture/Picture";
import type { Highlight, Selection } from "../picture/props";
import { addPart, BUILDABLE, type Buildable, hasOwnEntry, removePart, renamePart } from "./changes";
import { canConnect, connect, disconnect, pathsOfEdge } from "./connections";
import type { ScenarioDocument, Valid } from "./document";
import { Editor } from "./editor/Editor";
import { RouteProbe } from "./RouteProbe";
import { EdgeSettings, PartSettings, ScenarioSettings } from "./Settings";
import type { Path } from "./yaml/source";
import "./build.css";

/** What is at a place in the text: a binding, or else the part whose entry holds it. */
function selectionAt({ parts, edges }: Topology, path: Path): Selection | null {
  const holds = (yaml?: Path) => yaml?.every((step, depth) => step === path[depth]) ?? false;
  const edge = edges.find(
    ({ kind, keys }) => kind === "binding" && keys.some(({ yaml }) => holds(yaml)),
  );
  const part = parts.find(({ yaml }) => holds(yaml));
  return edge
    ? { kind: "edge", edge: { from: edge.from, to: edge.to, kind: edge.kind } }
    : part
      ? { kind: "part", part: part.id }
      : null;
}

function flagsOf({ checked, topology }: Valid): Record<PartId, string> {
  const flags: Record<PartId, string> = {};
  for (const { subject, message } of checked.warnings.filter(
    ({ variants }) => variants.length === 0,
  )) {
    const part =
      topology.parts.find(({ id }) => subject === id) ??
      topology.parts.find(({ id }) => subject.startsWith(`${id}.`));
    if (part) flags[part.id] ??= message;
  }
  return flags;
}

/** "binding", "binding", "consumer a" becomes "2 bindings and consumer a". */
function listed(words: string[]): string {
  const each = [...new Set(words)].map((word) => {
    const count = words.filter((other) => other === word).length;
    return /^(consumer|shovel) /.test(word)
      ? word
      : counted(
          count,
          word,
          word.replace(
            /^\w+( entry)?/,
            (noun) => `${noun.replace(/y$/, "ie").replace(/is$/, "e")}s`,
          ),
        );
  });
  return new Intl.ListFormat("en-GB").format(each);
}

type Selected = Selection & {
  /** When it was made, if that is why it is selected. Its first field then takes the keyboard. */
  madeAt?: number;
  /**
   * The ids that a part has had or may get by renaming. Its fields stay in place through that, and
   * through undo.
   */
  otherIds?: PartId[];
};

export function Build({ doc }: { doc: ScenarioDocument }) {
  const [selected, setSelected] = useState<Selected | null>(null);
  const [highlight, setHighlight] = useState<Highlight | null>(null);
  const [note, setNote] = useState<{ tone: Tone; text: string; about: string }>();
  const valid = doc.valid.value;
  const topology = valid?.topology;
  const parts = useMemo(() => new Map(topology?.parts.map((part) => [part.id, part])), [topology]);
  const flags = useMemo(() => valid && flagsOf(valid), [valid]);

  const ids = selected?.kind === "part" ? [selected.part, ...(selected.otherIds ?? [])] : [];
  const part = ids.map((id) => parts.get(id)).find(Boolean);
  const rename = (old: Part, name: string) => {
    const id = `${old.kind}s.${name}`;
    if (!parts.has(id))
      setSelected((now) => now && { ...now, otherIds: [...(now.otherIds ?? []), id] });
    return doc.change((edit, now) => renamePart(edit, now, old, name));
  };
  const ends = selected?.kind === "edge" ? selected.edge : undefined;
  const edge = topology?.edges.find(
    ({ from, to, kind }) => from === ends?.from && to === ends.to && kind === ends.kind,
  );
  const [from, to] = [parts.get(edge?.from ?? ""), parts.get(edge?.to ?? "")];
  const link = edge && from && to ? { edge, from, to } : undefined;

  const tell = (tone: Tone, text: string) => setNote({ tone, text, about: doc.text.value });
  const refused = (refusal: unknown) => tell("warn", (refusal as Error).message);
  const add = (kind: Buildable) => {
    doc
      .change((edit, now) => addPart(edit, now, kind, part?.id))
      .then((id) => setSelected({ kind: "part", part: id, madeAt: performance.now() }), refused);
  };
  const withParts =
    <Result,>(use: (from: Part, to: Part) => Result) =>
    (fromId: PartId, toId: PartId) => {
      const [start, end] = [parts.get(fromId), parts.get(toId)];
      return start && end && use(start, end);
    };
  const onConnect = withParts((start, end) => {
    const select = (kind: Edge["kind"]) =>
      setSelected({
        kind: "edge",
        edge: { from: start.id, to: end.id, kind },
        madeAt: performance.now(),
      });
    doc.change((edit, now) => connect(edit, now, start, end)).then(select, refused);
  });
  const remove = () => {
    const done = (what: string, others: string[]) => {
      setSelected(null);
      tell("info", `Removed ${what}${others.length > 0 ? `, and with it ${listed(others)}` : ""}.`);
    };
    if (link)
      doc
        .change((edit) => disconnect(edit, link.edge, link.from, link.to))
        .then(() => done("the connection", []), refused);
    else if (part && hasOwnEntry(part))
      doc
        .change((edit, now) => removePart(edit, now, part))
        .then((others) => done(part.name, others), refused);
  };

  const isStale = doc.verdict.value?.checked.topology === null;
  const tools = BUILDABLE.map((kind) => (
    <Button
      key={kind}
      icon="plus"
      aria-label={`Add ${kind}`}
      disabled={isStale}
      onClick={() => add(kind)}
    >
      <span class="capital">{kind}</span>
    </Button>
  ));
  return (
    <div class="build">
      <div
        class="panel build-picture"
        onKeyDown={(event) => {
          if (
            (event.key === "Delete" || event.key === "Backspace") &&
            !(event.target instanceof HTMLInputElement)
          )
            remove();
        }}
      >
        {topology ? (
          <Picture
            topology={topology}
            selected={
              part
                ? { kind: "part", part: part.id }
                : link || selected?.kind === "group"
                  ? selected
                  : null
            }
            onSelect={setSelected}
            highlight={highlight}
            flags={flags}
            canConnect={(start, end) => !isStale && withParts(canConnect)(start, end) === true}
            onConnect={onConnect}
            tools={tools}
          />
        ) : (
          <Empty icon="warning" title="No picture yet">
            It appears when the YAML is valid.
          </Empty>
        )}
        {topology?.parts.length === 0 && (
          <div class="build-start">
            <Empty icon="producer" title="Start with a producer and a queue">
              Add them with the buttons above, and drag from one to the other. Or type in the YAML.
            </Empty>
          </div>
        )}
        <div class="build-notes" role="status" aria-label="Notes">
          {doc.failure.value && (
            <Notice tone="bad">
              {doc.failure.value.message} {doc.isKept.value && "Your text is kept in this browser."}
            </Notice>
          )}
          {isStale && topology && !doc.failure.value && (
            <Notice tone="warn">The YAML has an error, so this is its last valid state.</Notice>
          )}
          {note?.about === doc.text.value && (
            <Notice tone={note.tone}>
              <div class="row">
                <span class="grow">{note.text}</span>
                {note.tone === "info" && (
                  <Button kind="quiet" icon="undo" onClick={doc.undo}>
                    Bring back
                  </Button>
                )}
                <Button
                  kind="quiet"
                  icon="close"
                  label="Dismiss"
                  onClick={() => setNote(undefined)}
                />
              </div>
            </Notice>
          )}
        </div>
      </div>
      {valid && (
        <>
          {part ? (
            <PartSettings
              key={JSON.stringify([ids[0], selected?.madeAt])}
              doc={doc}
              part={part}
              isNew={selected?.madeAt !== undefined}
              onRename={(name) => rename(part, name)}
              onRemove={remove}
            />
          ) : link ? (
            <EdgeSettings
              key={JSON.stringify(selected)}
              doc={doc}
              {...link}
              isNew={selected?.madeAt !== undefined}
              onRemove={remove}
            />
          ) : (
            <ScenarioSettings doc={doc} />
          )}
          <RouteProbe valid={valid} onPath={setHighlight} />
        </>
      )}
      <Editor
        doc={doc}
        selected={
          part?.yaml
            ? [part.yaml]
            : link
              ? pathsOfEdge(doc.validYaml.value, link.edge, link.from, link.to)
              : []
        }
        onCursor={(path) => topology && setSelected(selectionAt(topology, path))}
      />
    </div>
  );
}
