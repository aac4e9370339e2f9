import type { Opened, PartId, Results, RunSummary, Source, Summary, Warning } from "../api/types";
import { Notice } from "../design/controls";
import { counted, formatDuration } from "../design/format";
import { describe, formatMetric, nameOf } from "../design/metrics";
import { inWords } from "../picture/marks";
import "./watch.css";

/** The sentence or two that a person would say. */
export function Answer({ results }: { results: Results }) {
  const [first, ...rest] = results.summary.answer;
  return (
    <p class="answer">
      <strong>{first}</strong> {rest.join(" ")}
    </p>
  );
}

/** What to know about an opened file, such as that its traffic is made up. */
export function Notes({ opened, source }: { opened: Opened; source: Source }) {
  if (source.text !== opened.text || opened.notes.length === 0) return null;
  const pieces = opened.notes.join(" ").split(/`(brokersim [^`]*)`/);
  return <Notice>{pieces.map((piece, i) => (i % 2 ? <code>{piece}</code> : piece))}</Notice>;
}

/** How the figures were made. */
export function methodOf({ runs, replications, seed }: Summary): string {
  const { duration_s, warmup_s } = runs[0] ?? {};
  const warmup = warmup_s ? `, less ${formatDuration(warmup_s)} of warm-up` : "";
  const intervals = replications > 1 ? " ± is a 95% interval." : "";
  return `Simulated: ${counted(replications, "replication")} of ${formatDuration(duration_s)}${warmup}, seed ${seed}.${intervals}`;
}

/** A warning with words in place of its subject's path and of metrics' names. */
function sentenceOf({ subject, message }: Warning): string {
  const plain = message
    .replace(/^total\.[\w.]+(?= )/, (metric) => `“${describe(metric).label}”`)
    .replace(/(?<= )\w+s\./g, (section, at: number, text: string) => {
      const isSubject =
        text.startsWith(subject, at) && !/^\.?\w/.test(text.slice(at + subject.length));
      return isSubject ? inWords(section) : section;
    });
  return plain.includes(nameOf(subject)) ? plain : `${nameOf(subject)}: ${plain}`;
}

/** The first warning about each part. */
export function flagsOf(run: RunSummary | undefined): Record<PartId, string> {
  return Object.fromEntries(
    run?.warnings.toReversed().map((warning) => [warning.subject, sentenceOf(warning)]) ?? [],
  );
}

function concernsOf(run: RunSummary): string[] {
  const unmet = run.expectations.filter(({ holds }) => !holds);
  return [
    ...(run.error ? [run.error] : []),
    ...unmet.map(
      ({ that, metric, value }) =>
        `Expected ${that}, but it is ${formatMetric(describe(metric).unit, value)}.`,
    ),
    ...run.warnings.map(sentenceOf),
  ];
}

const MOST_OPEN = 2;
const MOST_FOLDED = 100;

/** Each warning once, with the runs that have it. */
export function Warnings({ results }: { results: Results }) {
  const { runs } = results.summary;
  const concerns = new Map<string, Set<string>>();
  for (const run of runs) {
    for (const text of concernsOf(run))
      concerns.set(text, (concerns.get(text) ?? new Set<string>()).add(run.name));
  }
  if (concerns.size === 0) return null;
  const items = [...concerns].slice(0, MOST_FOLDED).map(([text, names]) => (
    <li>
      {text}
      {names.size < runs.length && (
        <span class="muted">
          {" "}
          In {[...names].slice(0, 5).join(", ")}
          {names.size > 5 && " and others"}.
        </span>
      )}
    </li>
  ));
  const open = items.length > MOST_OPEN ? 1 : MOST_OPEN;
  return (
    <section class="warnings" aria-label="Warnings">
      <Notice tone="warn">
        <ul>{items.slice(0, open)}</ul>
        {items.length > open && (
          <details>
            <summary>{counted(concerns.size - open, "more warning")}</summary>
            <ul>{items.slice(open)}</ul>
            {concerns.size > items.length && (
              <p class="muted">The rest are in the terminal's output.</p>
            )}
          </details>
        )}
      </Notice>
    </section>
  );
}
