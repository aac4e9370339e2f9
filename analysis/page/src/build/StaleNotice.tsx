import { Failure } from "../app/Frame";
import { href, route } from "../app/route";
import { Notice } from "../design/controls";
import { type ScenarioDocument, sentenceOf } from "./document";
import "./build.css";

/** Says so if what a view shows is not what the text says now. */
export function StaleNotice({ doc }: { doc: ScenarioDocument }) {
  const checked = doc.verdict.value?.checked;
  const mistake = checked && !checked.topology ? checked.mistakes[0] : undefined;
  if (doc.failure.value && !doc.valid.value)
    return <Failure title="The scenario cannot be read" error={doc.failure.value} />;
  if (!mistake) return null;
  const mend = href("build", route.value.parameters);
  if (!doc.valid.value) {
    const line = mistake.source === undefined && mistake.line > 0 ? `line ${mistake.line}: ` : "";
    return (
      <Failure title="The YAML has an error" error={new Error(line + sentenceOf(mistake))}>
        <a class="button primary" href={mend}>
          Mend it in Build
        </a>
      </Failure>
    );
  }
  return (
    <div class="stale">
      <Notice tone="warn">
        The YAML has an error, so this is its last valid state: {sentenceOf(mistake)}.{" "}
        <a href={mend}>Mend it in Build</a>
      </Notice>
    </div>
  );
}
