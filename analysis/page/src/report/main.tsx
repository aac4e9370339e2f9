/** The script of report.html. It plays what the file holds, and asks no server. */
import { render } from "preact";
import type { PlaybackFile } from "../api/types";
import "../design/theme";
import { Stage } from "../picture/Stage";

const root = document.getElementById("picture");
const { runs } = JSON.parse(document.getElementById("playback")?.textContent ?? "") as PlaybackFile;
if (root) render(<Stage runs={runs.map((playback) => ({ playback }))} />, root);
