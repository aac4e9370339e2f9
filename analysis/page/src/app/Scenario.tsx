import { api } from "../api/client";
import type { Opened } from "../api/types";
import { Busy, Button } from "../design/controls";
import { Watch } from "../watch/Watch";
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
  const opened = useRequest((signal) => api.open(file, { signal }), [file]);
  if (opened.value) return <Views opened={opened.value} />;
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

function Views({ opened }: { opened: Opened }) {
  const { view } = route.value;
  return (
    <Frame title={titleOf(opened.file)} tabs={tabs}>
      {view === "watch" && <Watch opened={opened} source={opened} />}
    </Frame>
  );
}
