import { useMemo, useState } from "preact/hooks";
import { api } from "../api/client";
import type { Checked, Opened, Results, RunSpec, Source } from "../api/types";
import { Failure } from "../app/Frame";
import { amend, href, route } from "../app/route";
import { useRequest } from "../app/useRequest";
import { Busy, Button, Empty, Notice } from "../design/controls";
import { Picture } from "../picture/Picture";
import type { PlayedRun } from "../picture/props";
import { Stage } from "../picture/Stage";
import { Answer, flagsOf, Notes, Warnings } from "./Answer";
import { Detail } from "./Detail";
import { play } from "./played";
import { choiceOf, RunChoice } from "./RunChoice";
import "./watch.css";

interface WatchProps {
  opened: Opened;
  source: Source;
  checked: Checked;
}

/** The answer, then the warnings, then the picture and the figures. */
export function Watch(props: WatchProps) {
  if (props.checked.topology?.parts.length !== 0) return <Watched {...props} />;
  return (
    <Empty icon="queue" title="There is nothing to watch yet">
      <p>Add a producer, a queue and a consumer, and they will move here.</p>
      <BuildLink />
    </Empty>
  );
}

function BuildLink() {
  return (
    <a class="button" href={href("build", route.value.parameters)}>
      Go to Build
    </a>
  );
}

/** The runs that a result folder holds, or else the scenario's variants. */
function runsOf(
  source: Source,
  checked: Checked,
  stored?: Results,
): (RunSpec & { name: string })[] {
  if (stored) {
    const inYaml = ([path, value]: [string, unknown]) => [path, JSON.stringify(value)] as const;
    // `tune` repeats a run on fresh seeds, under the same name.
    const distinct = new Map(stored.summary.runs.map(({ name, parameters }) => [name, parameters]));
    return [...distinct].map(([name, parameters]) => ({
      ...source,
      name,
      set: Object.fromEntries(Object.entries(parameters).map(inYaml)),
    }));
  }
  if (checked.variants.length === 0) return [{ ...source, name: checked.name }];
  return checked.variants.map(({ name }) => ({ ...source, name, variant: name }));
}

function useResults(runs: RunSpec[], stored: Results | undefined) {
  const [interim, setInterim] = useState<{ progress?: number; early?: Results }>({});
  const request = useRequest(
    async (signal) => {
      setInterim({});
      const onProgress = (progress: number) => setInterim((old) => ({ ...old, progress }));
      const onEarly = (early: Results) => setInterim((old) => ({ ...old, early }));
      return stored ?? api.run(runs, { signal, onProgress, onEarly });
    },
    [runs, stored],
  );
  return request.pending
    ? { ...request, value: interim.early, progress: interim.progress }
    : { ...request, progress: undefined };
}

function Watched({ opened, source, checked }: WatchProps) {
  const isUnchanged = source.text === opened.text;
  const stored = isUnchanged ? opened.results : undefined;
  const playbacks = isUnchanged ? opened.playbacks : undefined;
  const runs = useMemo(() => runsOf(source, checked, stored), [source, checked, stored]);
  const { value: results, progress, error, pending, retry } = useResults(runs, stored);

  const names = runs.map(({ name }) => name);
  const choice = choiceOf(
    names,
    checked.topology,
    route.value.parameters,
    results?.summary.answer.join(" "),
  );
  // The figures have the processor first, unless they prove slow.
  const mayPlay = !pending || progress !== undefined;
  const [playProgress, setPlayProgress] = useState<number>();
  const played = useRequest(
    async (signal) => {
      if (!mayPlay) return undefined;
      setPlayProgress(undefined);
      const fetch = async (position: number): Promise<PlayedRun[]> => {
        const run = runs[position];
        if (!run) return [];
        const recorded = playbacks?.find(({ name }) => name === run.name);
        return [
          { ...(await play(run, { signal, onProgress: setPlayProgress }, recorded)), position },
        ];
      };
      const positions = [choice.variant, choice.beside].map((name) => names.indexOf(name));
      return (await Promise.all(positions.map(fetch))).flat();
    },
    [runs, playbacks, mayPlay, choice.variant, choice.beside],
  );
  const flagged = played.value?.map((run) => ({
    ...run,
    flags: flagsOf(results?.summary.runs.find(({ name }) => name === run.playback.name)),
  }));

  const tools = (
    <RunChoice names={names} choice={choice} onChoice={(chosen) => amend({ ...chosen })} />
  );
  const cut = flagged?.find(
    ({ playback }) => playback.until_s < 0.999 * playback.topology.duration_s,
  );
  return (
    <div class="watch stack">
      <header class="watch-head" aria-busy={pending}>
        <h1>{checked.description || checked.name}</h1>
        <div aria-live="polite">{results && <Answer results={results} />}</div>
        {pending && (
          <Busy share={progress}>
            {results ? "These are the first replications. Simulating the rest…" : "Simulating…"}
          </Busy>
        )}
        {error && (
          <Failure title="This could not be simulated" error={error}>
            <Button onClick={retry}>Try again</Button>
            <BuildLink />
          </Failure>
        )}
      </header>
      {results && <Warnings results={results} />}
      <Notes opened={opened} source={source} />
      {stored && ["serve", "live"].includes(stored.summary.command) && (
        <Notice>
          Real clients or a real broker made these figures. The picture plays only the simulated
          scenario.
        </Notice>
      )}
      {cut && (
        <Notice>
          This run has too many messages to play them all, so the picture ends early. The figures
          cover the whole run.
        </Notice>
      )}
      {played.error && !error && (
        <Notice tone="bad">The run cannot be played. {played.error.message}</Notice>
      )}
      {flagged ? (
        <Stage
          runs={flagged}
          tools={
            <>
              {tools}
              {played.pending && <Busy share={playProgress}>Playing…</Busy>}
            </>
          }
        />
      ) : (
        checked.topology && (
          <section class="watch-still panel" aria-label="The scenario">
            <Picture topology={checked.topology} tools={tools}>
              {!played.error && !error && (
                <div class="pane-note">
                  <Busy share={playProgress}>Getting it ready to play…</Busy>
                </div>
              )}
            </Picture>
          </section>
        )
      )}
      {results && <Detail results={results} />}
    </div>
  );
}
