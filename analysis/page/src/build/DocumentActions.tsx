// Undo, redo and saving, for the bar of every view of a scenario.

import { redoDepth, undoDepth } from "@codemirror/commands";
import { useEffect, useState } from "preact/hooks";

import { amend } from "../app/route";
import { Badge, Button, Dialog, Field, Input, Notice } from "../design/controls";
import { isConflict, type ScenarioDocument } from "./document";

function download(name: string, text: string) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/yaml" }));
  link.download = name.slice(name.lastIndexOf("/") + 1);
  link.click();
  URL.revokeObjectURL(link.href);
}

export function DocumentActions({ doc }: { doc: ScenarioDocument }) {
  const [dialog, setDialog] = useState<{ failure?: Error }>();
  const isNew = doc.opened.version === null;
  const isEdited = doc.isEdited.value;

  const saveAll = async () => {
    // A field commits what was typed in it when it is left.
    if (document.activeElement?.closest(".setting")) (document.activeElement as HTMLElement).blur();
    await doc.settled();
    if (isNew || doc.hasConflict.value) setDialog({});
    else if (doc.isEdited.value) await doc.save();
  };
  const save = () =>
    void saveAll().catch((failure: unknown) => setDialog({ failure: failure as Error }));

  useEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      if (!(event.ctrlKey || event.metaKey) || event.altKey || event.defaultPrevented) return;
      const key = event.key.toLowerCase();
      // A text field has a history of its own.
      const isInField = event.target instanceof HTMLInputElement && event.target.type === "text";
      const action =
        key === "s"
          ? save
          : isInField
            ? undefined
            : key === "y" || (key === "z" && event.shiftKey)
              ? doc.redo
              : key === "z"
                ? doc.undo
                : undefined;
      if (!action) return;
      event.preventDefault();
      action();
    };
    // Someone may have been away in another editor, or starting the server again.
    const onFocus = () => void doc.reread().then(() => doc.check());
    addEventListener("keydown", onKey);
    addEventListener("focus", onFocus);
    return () => {
      removeEventListener("keydown", onKey);
      removeEventListener("focus", onFocus);
    };
  }, [doc, isNew]);

  return (
    <>
      <span role="status" aria-label="State of the file">
        {doc.hasConflict.value ? (
          <Badge tone="warn">Changed on disk</Badge>
        ) : !doc.isKept.value ? (
          <Badge tone="bad">Save before you leave</Badge>
        ) : (
          isEdited && <Badge>Not saved</Badge>
        )}
      </span>
      <Button
        kind="quiet"
        icon="undo"
        label="Undo"
        disabled={undoDepth(doc.state.value) === 0}
        onClick={doc.undo}
      />
      <Button
        kind="quiet"
        icon="redo"
        label="Redo"
        disabled={redoDepth(doc.state.value) === 0}
        onClick={doc.redo}
      />
      <Button
        kind={isEdited ? "primary" : "plain"}
        icon="save"
        disabled={!isNew && !isEdited && !doc.hasConflict.value}
        onClick={save}
      >
        {isNew ? "Save as…" : "Save"}
      </Button>
      {dialog && (
        <SaveDialog doc={doc} failure={dialog.failure} onClose={() => setDialog(undefined)} />
      )}
    </>
  );
}

interface SaveDialogProps {
  doc: ScenarioDocument;
  /** Why saving over the file did not work. */
  failure?: Error;
  onClose: () => void;
}

function SaveDialog({ doc, failure, onClose }: SaveDialogProps) {
  const { version, save_as, file } = doc.opened;
  const hasConflict = doc.hasConflict.value;
  const [name, setName] = useState(
    hasConflict ? file.replace(/(\.ya?ml)?$/, "-mine$1") : version === null ? save_as : file,
  );
  // A conflict without a newer file is a file that has gone, and saving makes it anew.
  const isRetry = name === file && version !== null && !hasConflict && !isConflict(failure);
  const [error, setError] = useState<string>();
  const namesFiles = file !== save_as && /\b(definitions|trace|samples|file):/.test(doc.text.value);

  const submit = (event: Event) => {
    event.preventDefault();
    const typed = name.trim();
    const newName = /\.ya?ml$/.test(typed) ? typed : `${typed}.yaml`;
    doc.save(isRetry ? undefined : newName).then(
      () => {
        onClose();
        if (!isRetry) amend({ file: newName });
      },
      (problem: unknown) => {
        setError(
          isConflict(problem)
            ? `${newName} exists already. Choose another name.`
            : (problem as Error).message,
        );
      },
    );
  };

  return (
    <Dialog
      title={
        hasConflict ? "The file has changed on disk" : failure ? "Not saved" : "Save as a new file"
      }
      onClose={onClose}
    >
      {hasConflict ? (
        <p>
          Something else changed <code>{file}</code> after you opened it, so it was left as it is.
          Save yours under another name to keep both.
        </p>
      ) : (
        failure && (
          <Notice tone="bad">
            {failure.message} {doc.isKept.value && "Your text is kept in this browser."}
          </Notice>
        )
      )}
      <form class="stack" onSubmit={submit}>
        <Field
          label="File name"
          error={error}
          hint={
            namesFiles
              ? "The scenario reads other files. Copy them to the same folder."
              : "In the folder that brokersim ui was started on."
          }
        >
          <Input value={name} onValue={setName} required autofocus />
        </Field>
        <div class="row wrap">
          <Button kind="primary" type="submit">
            {isRetry ? "Try again" : "Save"}
          </Button>
          <Button onClick={() => download(name, doc.fileText)}>Download</Button>
          <span class="grow" />
          {hasConflict && (
            <Button
              kind="quiet"
              title="Undo brings your text back."
              onClick={() => {
                doc.revert();
                onClose();
              }}
            >
              Load the file instead
            </Button>
          )}
        </div>
      </form>
    </Dialog>
  );
}
