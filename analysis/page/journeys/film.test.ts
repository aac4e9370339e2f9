// `./dev film` records the README's moving image: FILM names it, and PYTHON has Pillow.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { journey } from "./harness";

const FRAME_MS = 60;
const FRAMES = 120;
/** In this stretch, round-robin lets work pile up at the slow worker. */
const START_S = 37.3;

/** One palette for all frames, so that each stores only what has changed. */
const JOIN_FRAMES = `
import sys
from PIL import Image
frames = [Image.open(name).convert("RGB") for name in sys.argv[3:]]
palette = frames[-1].quantize(96, method=Image.Quantize.MAXCOVERAGE)
first, *rest = [frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames]
first.save(sys.argv[1], save_all=True, append_images=rest, duration=int(sys.argv[2]), loop=0)
`;

const { FILM, PYTHON = "python3" } = process.env;

if (FILM) {
  journey("film", async (visit) => {
    const { page } = visit;
    await page.setViewportSize({ width: 1240, height: 790 });
    await page.emulateMedia({ reducedMotion: "no-preference", colorScheme: "light" });
    await visit.ui("#/watch?file=example:dispatch/slow-worker.yaml");
    await page.getByRole("button", { name: "Pause" }).click();
    await page.locator("[aria-busy=false]").waitFor();
    const time = page.getByLabel("Virtual time");
    await time.fill(String(START_S));
    await page.getByRole("radio", { name: "Single messages" }).check();
    await page.getByText("Each dot is one message").nth(1).waitFor();
    const speed = Number(await page.getByLabel("Speed").inputValue());
    const stage = await page.locator(".stage").boundingBox();
    const clip = {
      x: 0,
      y: 0,
      width: 1240,
      height: Math.ceil((stage?.y ?? 0) + (stage?.height ?? 0)) + 8,
    };

    const files = Array.from({ length: FRAMES }, (_, i) => join(visit.folder, `${i}.png`));
    for (const [i, path] of files.entries()) {
      await time.fill(String(Number((START_S + (i * FRAME_MS * speed) / 1000).toFixed(6))));
      await time.blur();
      await page.screenshot({ path, clip });
    }
    execFileSync(PYTHON, ["-c", JOIN_FRAMES, FILM, String(FRAME_MS), ...files]);
  });
}
