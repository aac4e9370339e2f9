import { Build } from "../build/Build";
import { openDocument, type ScenarioDocument } from "../build/document";
import { DocumentActions } from "../build/DocumentActions";
import { StaleNotice } from "../build/StaleNotice";
import { Busy, Button } from "../design/controls";
import { Watch } from "../watch/Watch";
import { WhatIf } from "../whatif/WhatIf";
import { Failure, Frame, type Tab } from "./Frame";
import { href, route } from "./route";
import { useRequest } from "./useRequest";

const tabs: Tab[] = [
  { view: "watch", label: "Watch", icon: "play" },
  { view: "what-if", label: "What if", icon: "sliders" },
  { view: "build", label: "Build", icon: "edit" },
];

const titleOf = (file: string) => file.replace(/^example:/, "");

/** One open file, in the view that the route names. */
export function Scenario({ file }: { file: string }) {
  const opened = useRequest((signal) => openDocument(file, signal), [file]);
  if (opened.value) return <Views doc={opened.value} />;
  return (
    <Frame title={titleOf(file)}>
      {opened.error ? (
        <Failure title="This file cannot be opened" error={opened.error}>
          <Button onClick={opened.retry}>Try again</Button>
          <a class="button" href={href("")}>
            Back to the gallery
          </a>
        </Failure>
      ) : (
        <div class="empty">
          <Busy>Opening…</Busy>
        </div>
      )}
    </Frame>
  );
}

function Views({ doc }: { doc: ScenarioDocument }) {
  const { view } = route.value;
  const valid = doc.valid.value;
  return (
    <Frame title={doc.title} tabs={tabs} actions={<DocumentActions doc={doc} />}>
      {view === "build" ? <Build doc={doc} /> : <StaleNotice doc={doc} />}
      {view === "watch" && valid && <Watch opened={doc.opened} {...valid} />}
      {view === "what-if" && valid && <WhatIf doc={doc} valid={valid} />}
    </Frame>
  );
}
