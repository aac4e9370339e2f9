/** The script of report.html. It plays what the file holds, and asks no server. */
import { render } from "preact";
import { useState } from "preact/hooks";
import type { Playback, PlaybackFile } from "../api/types";
import { theme, ThemeSwitch } from "../design/theme";
import { Stage } from "../picture/Stage";
import { choiceOf, RunChoice, type Choice } from "../watch/RunChoice";

function Player({ playbacks }: { playbacks: Playback[] }) {
  const [asked, setAsked] = useState<Partial<Choice>>({});
  const names = playbacks.map(({ name }) => name);
  const choice = choiceOf(
    names,
    playbacks[0]?.topology,
    asked,
    document.getElementById("answer")?.textContent,
  );
  const runs = [choice.variant, choice.beside].flatMap((name) => {
    const position = names.indexOf(name);
    const playback = playbacks[position];
    return playback ? [{ playback, position }] : [];
  });
  return (
    <Stage runs={runs} tools={<RunChoice names={names} choice={choice} onChoice={setAsked} />} />
  );
}

/** A canvas is not drawn again for paper, so the picture keeps its size and theme, and is scaled. */
function keepForPrinting(picture: HTMLElement) {
  addEventListener("beforeprint", () => {
    const height = picture.querySelector(".panes")?.getBoundingClientRect().height ?? 0;
    picture.style.setProperty("--screen-width", String(picture.clientWidth));
    picture.style.setProperty("--screen-height", `${height}px`);
    picture.style.setProperty("--screen-theme", theme.value);
  });
}

const [picture, data, corner] = ["picture", "playback", "theme"].map((id) =>
  document.getElementById(id),
);
if (corner) render(<ThemeSwitch />, corner);
if (picture && data) {
  picture.replaceChildren();
  keepForPrinting(picture);
  render(<Player playbacks={(JSON.parse(data.textContent) as PlaybackFile).runs} />, picture);
}
