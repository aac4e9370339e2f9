import { href, route } from "../app/route";
import { Notice } from "../design/controls";
import { type ScenarioDocument, sentenceOf } from "./document";
import "./build.css";

/** Says so if what a view shows is not what the text says now. */
export function StaleNotice({ doc }: { doc: ScenarioDocument }) {
  const checked = doc.verdict.value?.checked;
  const mistake = checked && !checked.topology ? checked.mistakes[0] : undefined;
  if (!mistake) return null;
  return (
    <div class="stale">
      <Notice tone="warn">
        The YAML has an error{doc.valid.value && ", so this is its last valid state"}:{" "}
        {sentenceOf(mistake)}. <a href={href("build", route.value.parameters)}>Mend it in Build</a>
      </Notice>
    </div>
  );
}
