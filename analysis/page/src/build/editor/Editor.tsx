import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import { StateEffect } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { Checked } from "../../api/types";
import { Badge, Button } from "../../design/controls";
import { counted } from "../../design/format";
import { Icon } from "../../design/Icon";
import { type ScenarioDocument, sentenceOf } from "../document";
import { lineEnd, type Path } from "../yaml/source";
import { extensions, markSelected } from "./extensions";
import "./editor.css";

type Problem = Diagnostic & { where: string };

function problemsOf(doc: ScenarioDocument, { mistakes, warnings }: Checked): Problem[] {
  const lines = doc.state.value.doc;
  const errors = mistakes.map((mistake): Problem => {
    const isHere = mistake.source === undefined && mistake.line > 0;
    const line = lines.line(isHere ? Math.min(mistake.line, lines.lines) : 1);
    // The simulator counts columns in bytes.
    const bytes = new TextEncoder()
      .encode(line.text)
      .slice(0, isHere ? Math.max(0, mistake.column - 1) : 0);
    const column = new TextDecoder().decode(bytes).length;
    const word = /^\s*("[^"]*"|.[^\s,:\]}]*)/.exec(line.text.slice(column))?.[0] ?? "";
    const from = line.from + column;
    const where = isHere
      ? `Line ${line.number}`
      : [mistake.source, mistake.line].filter(Boolean).join(":");
    return { from, to: from + word.length, severity: "error", message: sentenceOf(mistake), where };
  });
  const advice = warnings.map(({ yaml, subject, message, variants }): Problem => {
    const from = (yaml && doc.yaml.value.span(yaml)?.from) ?? 0;
    const key = yaml
      ? (/^[^:]*/.exec(doc.text.value.slice(from, lineEnd(doc.text.value, from)))?.[0] ?? "")
      : "";
    const text = variants.length > 0 ? `${message} (in ${variants.join(", ")})` : message;
    return { from, to: from + key.length, severity: "warning", message: text, where: subject };
  });
  return [...errors, ...advice];
}

interface EditorProps {
  doc: ScenarioDocument;
  /** What to mark, and to scroll to unless someone is typing. */
  selected: Path[];
  /** Someone has moved the cursor there. */
  onCursor: (path: Path) => void;
}

export function Editor({ doc, selected, onCursor }: EditorProps) {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>();
  const cursorListener = useRef(onCursor);
  cursorListener.current = onCursor;

  useLayoutEffect(() => {
    const followCursor = EditorView.updateListener.of(({ state, transactions }) => {
      if (!transactions.some((transaction) => transaction.isUserEvent("select"))) return;
      cursorListener.current(doc.yaml.value.pathAt(state.selection.main.head));
    });
    doc.dispatch(
      doc.state.value.update({
        effects: StateEffect.reconfigure.of([extensions(doc), followCursor]),
      }),
    );
    const editor = new EditorView({
      state: doc.state.value,
      parent: parent.current ?? undefined,
      dispatch: doc.dispatch,
    });
    view.current = doc.view = editor;
    return () => {
      doc.view = undefined;
      editor.destroy();
    };
  }, [doc]);

  // Until the simulator has read newer text, the old problems stay, and move with the text.
  const verdict = doc.verdict.value;
  const isCurrent = verdict?.text === doc.text.value;
  const known = useRef<Problem[]>([]);
  if (isCurrent) known.current = problemsOf(doc, verdict.checked);
  const problems = known.current;
  useEffect(() => {
    if (verdict?.text !== doc.text.value) return;
    doc.dispatch(
      doc.state.value.update(
        setDiagnostics(
          doc.state.value,
          problems.filter(({ from, to, severity }) => to > from || severity === "error"),
        ),
      ),
    );
  }, [verdict, isCurrent]);

  useEffect(() => {
    const spans = selected.flatMap((path) => doc.yaml.value.span(path) ?? []);
    const scroll =
      spans[0] && !view.current?.hasFocus
        ? [EditorView.scrollIntoView(spans[0].from, { yMargin: 80 })]
        : [];
    view.current?.dispatch({ effects: [markSelected.of(spans), ...scroll] });
  }, [JSON.stringify(selected), verdict]);

  const goTo = (offset: number) => {
    view.current?.dispatch({
      selection: { anchor: Math.min(offset, doc.text.value.length) },
      scrollIntoView: true,
      userEvent: "select",
    });
    view.current?.focus();
  };
  const errors = problems.filter(({ severity }) => severity === "error").length;

  return (
    <section class="panel yaml" aria-label="YAML">
      <header class="row">
        <h2 class="eyebrow grow">YAML</h2>
        {doc.isEdited.value && (
          <Button kind="quiet" title="Undo brings them back." onClick={() => doc.revert()}>
            Discard edits
          </Button>
        )}
        <span role="status" aria-label="Verdict" aria-busy={!isCurrent}>
          {doc.failure.value ? (
            <Badge>Not checked</Badge>
          ) : errors > 0 ? (
            <Badge tone="bad">{counted(errors, "error")}</Badge>
          ) : (
            <Badge tone="good">Valid</Badge>
          )}
        </span>
      </header>
      <div class="yaml-text" ref={parent} />
      {problems.length > 0 && (
        <ul class="problems" aria-label="Problems">
          {problems.slice(0, 100).map(({ from, severity, where, message }) => (
            <li>
              <button type="button" class={severity} onClick={() => goTo(from)}>
                <Icon name={severity === "error" ? "error" : "warning"} />
                <span>
                  <b>{where}</b> {message}
                </span>
              </button>
            </li>
          ))}
        </ul>
      )}
    </section>
  );
}
