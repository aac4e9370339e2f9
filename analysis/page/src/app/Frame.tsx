import type { ComponentChildren } from "preact";
import { useEffect, useErrorBoundary, useRef, useState } from "preact/hooks";
import { Button, Dialog, Empty, Facts, Notice } from "../design/controls";
import { Icon, type IconName } from "../design/Icon";
import { ThemeSwitch } from "../design/theme";
import { href, route } from "./route";
import "./frame.css";

export interface Tab {
  /** The route's view. */
  view: string;
  label: string;
  icon?: IconName;
}

interface FrameProps {
  /** What is open. It follows the logo, and names the browser's tab. */
  title?: string;
  tabs?: readonly Tab[];
  /** The tab to mark, if it is not the route's view. */
  current?: string;
  /** Controls at the right of the bar. */
  actions?: ComponentChildren;
  /** It shows a running broker, which has no playback to move through. */
  isLive?: boolean;
  children: ComponentChildren;
}

/** The bar at the top, and a main area that fills the rest of the window and scrolls. */
export function Frame({ title, tabs = [], current, actions, isLive, children }: FrameProps) {
  const [showsKeys, setShowsKeys] = useState(false);
  const main = useRef<HTMLElement>(null);
  const { view, parameters } = route.value;
  useEffect(() => {
    document.title = title ? `${title} · brokersim` : "brokersim";
  }, [title]);
  useEffect(() => main.current?.scrollTo(0, 0), [view, title]);
  return (
    <div class="frame">
      <header class="bar">
        <div class="row bar-side">
          <a class="logo" href={href("")}>
            <img src="icon.svg" alt="" />
            brokersim
          </a>
          {title && <span class="bar-title clipped">{title}</span>}
        </div>
        <nav class="tabs" aria-label="Views">
          {tabs.map((tab) => (
            <a
              key={tab.view}
              href={href(tab.view, parameters)}
              aria-current={tab.view === (current ?? view) ? "page" : undefined}
            >
              {tab.icon && <Icon name={tab.icon} />}
              {tab.label}
            </a>
          ))}
        </nav>
        <div class="row bar-side bar-actions">
          {actions}
          <Button kind="quiet" icon="keyboard" label="Keys" onClick={() => setShowsKeys(true)} />
          <ThemeSwitch />
        </div>
      </header>
      <main ref={main}>
        <Guarded key={view}>{children}</Guarded>
      </main>
      {showsKeys && <Keys isLive={isLive} onClose={() => setShowsKeys(false)} />}
    </div>
  );
}

/** Says what went wrong, in place of a view. */
export function Failure(props: { title: string; error: Error; children?: ComponentChildren }) {
  return (
    <Empty icon="warning" title={props.title}>
      <Notice tone="bad">
        <pre>{props.error.message}</pre>
      </Notice>
      <div class="row">{props.children}</div>
    </Empty>
  );
}

function Guarded({ children }: { children: ComponentChildren }) {
  const [error, reset] = useErrorBoundary(console.error) as [Error | undefined, () => void];
  if (!error) return <>{children}</>;
  return (
    <Failure title="This view could not be drawn" error={error}>
      <Button onClick={reset}>Try again</Button>
    </Failure>
  );
}

const playbackKeys = [
  ["Back or forward in time", ", ."],
  ["Slower or faster", "[ ]"],
  ["Single messages or flows", "M"],
] as const;
const keys = [
  ["Play or pause", "Space"],
  ["Search", "/"],
  ["Go to the next part, and open it", "Tab Enter"],
  ["Move the picture", "← ↑ ↓ →"],
  ["Zoom in, zoom out, fit", "+ − 0"],
  ["Close what is open", "Esc"],
  ["Remove what is selected, in Build", "Delete"],
  ["Undo, redo, save", "Ctrl+Z Ctrl+Y Ctrl+S"],
] as const;

function Keys({ isLive, onClose }: { isLive?: boolean; onClose: () => void }) {
  const caps = (names: string) => names.split(" ").flatMap((name) => [" ", <kbd>{name}</kbd>]);
  return (
    <Dialog title="Keys" onClose={onClose}>
      <Facts
        facts={[...keys, ...(isLive ? [] : playbackKeys)].map(([action, names]) => [
          action,
          caps(names),
        ])}
      />
      <a class="small" href="licences.txt" target="_blank">
        Licences of the packages in this page
      </a>
    </Dialog>
  );
}
