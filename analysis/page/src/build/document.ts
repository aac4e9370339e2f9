// The text of an open scenario. The editor and the picture both change it here, so they share one
// history.

import { history, isolateHistory, redo, undo } from "@codemirror/commands";
import { ChangeSet, EditorState, type Transaction } from "@codemirror/state";
import { batch, computed, signal } from "@preact/signals";
import { api, ApiError } from "../api/client";
import type { Checked, Mistake, Opened, Source as FileText, Topology } from "../api/types";
import { type Draft, keepDraft, onDraftOfOtherTab, readDraft } from "./draft";
import { Edit, Refusal, type Splice } from "./yaml/edit";
import { Source } from "./yaml/source";

/** In place of a file's name: a new scenario. */
const BLANK = "";

/** How long typing must pause before the simulator reads the text. */
const TYPING_PAUSE_MS = 200;
/** How often a server that has stopped is tried again. */
const RETRY_MS = 3000;

export interface Valid {
  source: FileText;
  checked: Checked;
  topology: Topology;
}

/** The editor holds lines that end in LF, and no byte order mark. */
function inEditor(text: string): string {
  return text.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");
}

function asInFile(text: string, file: string): string {
  const lineEnd = /\r\n?|\n/.exec(file)?.[0] ?? "\n";
  return (file.startsWith("\ufeff") ? "\ufeff" : "") + text.replaceAll("\n", lineEnd);
}

/**
 * The one splice that leaves the common start and end alone, so that the cursor stays where it is.
 */
function difference(old: string, text: string): Splice {
  const shorter = Math.min(old.length, text.length);
  let [from, rest] = [0, 0];
  while (from < shorter && old[from] === text[from]) from++;
  while (from + rest < shorter && old.at(-1 - rest) === text.at(-1 - rest)) rest++;
  return { from, to: old.length - rest, insert: text.slice(from, text.length - rest) };
}

export function sentenceOf({ cause, remedy }: Mistake): string {
  return remedy ? `${cause}; ${remedy}` : cause;
}

export function isConflict(error: unknown): boolean {
  return error instanceof ApiError && error.kind === "conflict";
}

export class ScenarioDocument {
  readonly state;
  readonly text = computed(() => this.lines.value.toString());
  readonly yaml = computed(() => new Source(this.text.value));
  readonly isEdited = computed(() => this.text.value !== this.opened.text);
  /**
   * The file is no longer the one that the text was made from, so saving over it would lose
   * something.
   */
  readonly hasConflict = computed(() => this.basis.value !== this.onDisk.value.version);
  /** False while a reload would lose the text. */
  readonly isKept = signal(true);
  /** What the simulator last said, and of which text. */
  readonly verdict = signal<{ text: string; checked: Checked }>();
  /** The last text that was a valid scenario. */
  readonly valid = signal<Valid>();
  readonly validYaml = computed(() => new Source(this.valid.value?.source.text ?? ""));
  /** Why the simulator could not be asked. */
  readonly failure = signal<Error>();
  /** The editor, while one shows the text. */
  view?: { update: (transactions: Transaction[]) => void };

  private readonly lines = computed(() => this.state.value.doc);
  private readonly onDisk;
  private readonly inEditor = computed(() => ({
    ...this.onDisk.value,
    text: inEditor(this.onDisk.value.text),
  }));
  private readonly basis;
  private changes: Promise<unknown> = Promise.resolve();
  private timer?: ReturnType<typeof setTimeout>;

  constructor(
    /** What `api.open` takes. */
    private name: string,
    private readonly folder: string,
    opened: Opened,
  ) {
    this.onDisk = signal(opened);
    this.basis = signal(opened.version);
    this.state = signal(EditorState.create({ doc: inEditor(opened.text), extensions: history() }));
  }

  /**
   * Its text has the editor's line ends, so that it equals a valid source's text until there is an
   * edit.
   */
  get opened(): Opened {
    return this.inEditor.value;
  }

  get title(): string {
    return this.name === BLANK ? "New scenario" : this.name.replace(/^example:/, "");
  }

  /** Two folders may be served on one port in turn. */
  get key(): string {
    return draftKey(this.folder, this.name);
  }

  /** The text with the line ends of its file. */
  get fileText(): string {
    const { text } = this.onDisk.value;
    return this.isEdited.value ? asInFile(this.text.value, text) : text;
  }

  readonly dispatch = (transaction: Transaction): void => {
    this.state.value = transaction.state;
    this.view?.update([transaction]);
    if (!transaction.docChanged) return;
    if (!transaction.isUserEvent("other-tab")) this.keep();
    clearTimeout(this.timer);
    const isTyping = transaction.isUserEvent("input") || transaction.isUserEvent("delete");
    this.timer = setTimeout(() => void this.check(), isTyping ? TYPING_PAUSE_MS : 0);
  };

  readonly undo = () => undo({ state: this.state.value, dispatch: this.dispatch });
  readonly redo = () => redo({ state: this.state.value, dispatch: this.dispatch });

  /** Asks the simulator about the text, unless it has already answered. */
  async check(): Promise<void> {
    const text = this.text.value;
    try {
      if (this.verdict.value?.text === text && !this.failure.value) return;
      const checked = await api.check({ file: this.opened.file, text });
      if (text === this.text.value) this.accept(text, checked);
    } catch (error) {
      if (text !== this.text.value) return;
      this.failure.value = error as Error;
      if (!(error instanceof ApiError && error.kind === "offline")) return;
      clearTimeout(this.timer);
      this.timer = setTimeout(() => void this.check(), RETRY_MS);
    }
  }

  /**
   * Makes a change as one step of the history, after those that were asked for before it.
   * It is refused, and the text stays as it is, if the scenario would no longer be valid.
   */
  change<Result>(make: (edit: Edit, topology: Topology) => Result): Promise<Result> {
    const attempt = async (): Promise<Result> => {
      const text = this.text.value;
      await this.check();
      if (text !== this.text.value) return attempt();
      const valid = this.valid.value;
      if (valid?.source.text !== text)
        throw this.failure.value ?? new Refusal("The YAML has an error. Mend it or undo it first.");
      const edit = new Edit(this.yaml.value);
      const result = make(edit, valid.topology);
      const checked = await api.check({ file: this.opened.file, text: edit.source.text });
      if (text !== this.text.value) return attempt();
      if (!checked.topology) throw new Refusal(checked.mistakes.slice(0, 1).map(sentenceOf).join());
      const changes = edit.steps.reduce(
        (all, step) => all.compose(ChangeSet.of(step, all.newLength)),
        ChangeSet.empty(text.length),
      );
      batch(() => {
        this.dispatch(this.state.value.update({ changes, annotations: isolateHistory.of("full") }));
        this.accept(edit.source.text, checked);
      });
      return result;
    };
    const done = this.changes.then(attempt);
    this.changes = done.catch(() => undefined);
    return done;
  }

  /** Waits for the changes that are under way. */
  async settled(): Promise<void> {
    await this.changes;
  }

  /**
   * Writes the file that was opened, or with a name a new one. Neither replaces what it has not
   * seen.
   */
  async save(newName?: string): Promise<void> {
    const [file, text] = [newName ?? this.opened.file, this.fileText];
    try {
      const { version } = await api.save({
        file,
        text,
        version: newName === undefined ? this.basis.value : null,
      });
      if (newName !== undefined) this.move(newName);
      batch(() => {
        this.onDisk.value = { kind: "scenario", file, text, version, save_as: file, notes: [] };
        this.basis.value = version;
      });
      this.keep();
    } catch (error) {
      if (newName === undefined && isConflict(error)) await this.reread();
      throw error;
    }
    // The files that it names are now looked for beside the new one.
    if (newName !== undefined) this.verdict.value = undefined;
    await this.check();
  }

  /** Goes back to what the file holds. Undo brings the edits back. */
  revert(): void {
    this.basis.value = this.opened.version;
    this.replace(this.opened.text);
    this.keep();
  }

  /** Looks at the file again. Text without edits follows it. */
  async reread(): Promise<void> {
    const [name, known] = [this.name, this.opened];
    if (known.version === null) return;
    const opened = await api.open(name).catch(() => undefined);
    if (!opened || this.opened !== known || opened.version === known.version) return;
    const follows = !this.isEdited.value || this.text.value === inEditor(opened.text);
    batch(() => {
      this.onDisk.value = opened;
      if (follows) this.revert();
    });
  }

  adopt({ text, version, isSaved }: Draft): void {
    batch(() => {
      if (isSaved)
        this.onDisk.value = {
          ...this.opened,
          text: asInFile(text, this.onDisk.value.text),
          version,
        };
      this.basis.value = text === this.opened.text ? this.opened.version : version;
      this.replace(text, "other-tab");
    });
  }

  private replace(text: string, userEvent?: string): void {
    if (text === this.text.value) return;
    this.dispatch(
      this.state.value.update({
        changes: difference(this.text.value, text),
        userEvent,
        annotations: isolateHistory.of("full"),
      }),
    );
  }

  private keep(): void {
    const isSaved = !this.isEdited.value;
    this.isKept.value = keepDraft(this.key, {
      text: this.text.value,
      version: isSaved ? this.opened.version : this.basis.value,
      isSaved,
    });
  }

  private accept(text: string, checked: Checked): void {
    batch(() => {
      this.failure.value = undefined;
      this.verdict.value = { text, checked };
      if (checked.topology)
        this.valid.value = {
          source: { file: this.opened.file, text },
          checked,
          topology: checked.topology,
        };
    });
  }

  /** The edits now belong to the new file, and the old one is as it was. */
  private move(name: string): void {
    keepDraft(this.key, { text: this.opened.text, version: this.opened.version, isSaved: true });
    documents.delete(this.key);
    this.name = name;
    documents.set(this.key, this);
  }

  /**
   * Takes up the draft of an earlier visit. If that is not valid, the picture begins with the
   * file's text.
   */
  async start(): Promise<void> {
    const draft = readDraft(this.key);
    await this.check();
    if (draft && !draft.isSaved) this.adopt(draft);
    await this.check();
  }
}

function draftKey(folder: string, name: string): string {
  return `brokersim draft 1 ${JSON.stringify([folder, name])}`;
}

/** They outlive their views, so that the history is still there on coming back. */
const documents = new Map<string, ScenarioDocument>();
let folder: string | undefined;

function blank(): Opened {
  const file = "scenario.yaml";
  return {
    kind: "scenario",
    file,
    text: "duration: 1min\n",
    version: null,
    save_as: file,
    notes: [],
  };
}

export async function openDocument(name: string, signal?: AbortSignal): Promise<ScenarioDocument> {
  folder ??= (await api.gallery()).folder;
  const known = documents.get(draftKey(folder, name));
  if (known) {
    await known.reread();
    return known;
  }
  const document = new ScenarioDocument(
    name,
    folder,
    name === BLANK ? blank() : await api.open(name, { signal }),
  );
  documents.set(document.key, document);
  await document.start();
  return document;
}

onDraftOfOtherTab((key, draft) => documents.get(key)?.adopt(draft));

addEventListener("beforeunload", (event) => {
  if ([...documents.values()].some((document) => !document.isKept.value)) event.preventDefault();
});
