import { useRef, useState } from "preact/hooks";
import type { DocumentKind, Example, Gallery as Contents } from "../api/types";
import { Frame } from "../app/Frame";
import { href } from "../app/route";
import { Badge, Button, Empty } from "../design/controls";
import { Icon, type IconName } from "../design/Icon";
import { useKeys } from "../design/useKeys";
import { append } from "../picture/grouping";
import "./gallery.css";

const FIRST_LOOK = "example:dispatch/slow-worker.yaml";
const MOST_FILES = 8;

const fileIcons: Record<DocumentKind, IconName> = {
  scenario: "file",
  definitions: "exchange",
  results: "chart",
  capture: "node",
};

/** The manual marks keys and values with backticks. */
function Prose({ text }: { text: string }) {
  return <>{text.split("`").map((piece, i) => (i % 2 ? <code>{piece}</code> : piece))}</>;
}

/** The worked scenarios, each with its question, and what can be opened in the user's folder. */
export function Gallery({ gallery }: { gallery: Contents }) {
  const [text, setText] = useState("");
  const [topic, setTopic] = useState<string>();
  const search = useRef<HTMLInputElement>(null);
  useKeys({ "/": () => search.current?.focus() });

  const wanted = text.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = (...texts: string[]) =>
    wanted.every((word) => texts.join(" ").toLowerCase().includes(word));
  const groups = new Map<string, Example[]>();
  for (const example of gallery.examples) {
    const { file, group, question, answer } = example;
    if ((topic ?? group) === group && matches(file, group, question, answer))
      append(groups, group, example);
  }
  const files = topic === undefined ? gallery.files.filter(({ file }) => matches(file)) : [];
  const topics = [...new Set(gallery.examples.map(({ group }) => group))];
  return (
    <Frame>
      <div class="gallery">
        <header class="gallery-head">
          <h1>See how RabbitMQ would behave</h1>
          <p class="muted">
            Pick a question and watch the messages move. Then turn the knobs, break something, or
            build your own system. A simulated broker works out every figure.
          </p>
          <div class="row wrap">
            <a class="button primary" href={href("watch", { file: FIRST_LOOK })}>
              <Icon name="play" /> Start with a slow worker
            </a>
            <a class="button" href={href("build", { file: "" })}>
              <Icon name="plus" /> New scenario
            </a>
          </div>
        </header>
        <nav class="gallery-topics" aria-label="Topics">
          <input
            ref={search}
            class="input"
            type="search"
            aria-label="Search the scenarios"
            placeholder="Search: prefetch, quorum…"
            value={text}
            onInput={(event) => setText(event.currentTarget.value)}
          />
          {[undefined, ...topics].map((each) => (
            <Button kind="quiet" aria-pressed={each === topic} onClick={() => setTopic(each)}>
              <span class="grow">{each ?? "Everything"}</span>
              <small aria-hidden="true">
                {gallery.examples.filter(({ group }) => (each ?? group) === group).length}
              </small>
            </Button>
          ))}
        </nav>
        <div class="gallery-groups">
          {files.length > 0 && <Files folder={gallery.folder} files={files} />}
          {[...groups].map(([group, examples]) => (
            <section key={group} aria-label={group}>
              <h2>{group}</h2>
              <div class="gallery-cards">
                {examples.map(({ file, question, answer }) => (
                  <a key={file} class="gallery-card panel" href={href("watch", { file })}>
                    <h3>
                      <Prose text={question} />
                    </h3>
                    <p class="muted small">
                      <Prose text={answer} />
                    </p>
                  </a>
                ))}
              </div>
            </section>
          ))}
          {groups.size + files.length === 0 && (
            <Empty icon="search" title="No scenario has those words">
              <Button
                onClick={() => {
                  setText("");
                  setTopic(undefined);
                }}
              >
                Show everything
              </Button>
            </Empty>
          )}
        </div>
      </div>
    </Frame>
  );
}

function Files({ folder, files }: Pick<Contents, "folder" | "files">) {
  const [showsAll, setShowsAll] = useState(false);
  return (
    <section aria-label="Your files">
      <h2 class="row">
        Your files <small class="grow clipped muted">{folder}</small>
      </h2>
      <div class="gallery-cards">
        {files.slice(0, showsAll ? undefined : MOST_FILES).map(({ file, kind }) => (
          <a
            key={file}
            class="gallery-card gallery-file panel"
            href={href("watch", { file })}
            title={file}
          >
            <Icon name={fileIcons[kind]} />
            <span class="grow clipped">{file}</span>
            <Badge>{kind}</Badge>
          </a>
        ))}
        {files.length > MOST_FILES && !showsAll && (
          <button
            type="button"
            class="gallery-card gallery-file panel muted"
            onClick={() => setShowsAll(true)}
          >
            <Icon name="down" /> Show all {files.length}
          </button>
        )}
      </div>
    </section>
  );
}
