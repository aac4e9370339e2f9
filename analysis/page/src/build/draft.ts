// Unsaved text, kept in the browser. Every tab that has the file open follows it.

export interface Draft {
  text: string;
  /** The version of the file that it was made from. */
  version: string | null;
  /** The file holds this text now. */
  isSaved: boolean;
}

function parsed(json: string | null): Draft | undefined {
  try {
    const draft = JSON.parse(json ?? "{}") as Partial<Draft>;
    return typeof draft.text === "string" ? (draft as Draft) : undefined;
  } catch {
    return undefined;
  }
}

export function readDraft(key: string): Draft | undefined {
  try {
    return parsed(localStorage.getItem(key));
  } catch {
    return undefined;
  }
}

/** False if the browser has no room for it, or lets the page keep nothing. */
export function keepDraft(key: string, draft: Draft): boolean {
  try {
    // Other tabs hear of saved text too.
    localStorage.setItem(key, JSON.stringify(draft));
    if (draft.isSaved) localStorage.removeItem(key);
    return true;
  } catch {
    return draft.isSaved;
  }
}

export function onDraftOfOtherTab(listener: (key: string, draft: Draft) => void): void {
  addEventListener("storage", ({ key, newValue }) => {
    const draft = parsed(newValue);
    if (key !== null && draft) listener(key, draft);
  });
}
