import { useMemo, useState } from "preact/hooks";
import type { Results } from "../api/types";
import { Input } from "../design/controls";
import { FiguresTable } from "../design/Figures";
import { counted } from "../design/format";
import { describe } from "../design/metrics";
import { methodOf } from "./Answer";

const MOST_ROWS = 60;

/** The figures that say most, and a search among all the others. */
export function Detail({ results }: { results: Results }) {
  const [text, setText] = useState("");
  const { runs } = results.summary;
  const all = useMemo(
    () => [...new Set(runs.flatMap(({ metrics }) => Object.keys(metrics)))],
    [runs],
  );
  const wanted = text.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = (metric: string) => {
    const words = `${metric} ${describe(metric).label}`.toLowerCase();
    return wanted.every((word) => words.includes(word));
  };
  const found = wanted.length ? all.filter(matches) : undefined;
  const expectations = runs.flatMap((run) => run.expectations);
  const held = expectations.filter(({ holds }) => holds).length;
  return (
    <section class="detail panel" aria-label="Detail">
      <header class="row wrap">
        <h2 class="grow">Figures</h2>
        <Input
          type="search"
          aria-label="Search all figures"
          placeholder={`Search all ${counted(all.length, "figure")}`}
          value={text}
          onValue={setText}
        />
      </header>
      {found?.length !== 0 && (
        <FiguresTable results={results} metrics={found?.slice(0, MOST_ROWS)} />
      )}
      <footer class="muted small">
        {found?.length === 0 && <p>No figure has those words. Try a part's name, or “latency”.</p>}
        {found && found.length > MOST_ROWS && (
          <p>
            These are the first {MOST_ROWS} of {found.length}.
          </p>
        )}
        <p>
          {methodOf(results.summary)}
          {runs[1]?.differences &&
            results.summary.replications > 1 &&
            ` ▲ and ▼ mark a difference from ${runs[0]?.name ?? ""} that is beyond noise.`}
          {expectations.length > 0 && ` Expectations: ${held} of ${expectations.length} hold.`} The
          picture and its charts play the first replication.
        </p>
      </footer>
    </section>
  );
}
