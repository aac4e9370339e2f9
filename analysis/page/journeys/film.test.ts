// `./dev film` records the README's moving image: FILM names it, and PYTHON has Pillow.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { journey } from "./harness";

const FRAME_MS = 50;
const FRAMES = 140;
/** In this stretch, round-robin lets work pile up at the slow worker. */
const START_S = 37.2;

/** Where a frame has not changed it is transparent, which makes the file small. */
const JOIN_FRAMES = `
import sys
from PIL import Image, ImageChops
shots = [Image.open(name).convert("RGB") for name in sys.argv[3:]]
frames = [shots[0].quantize(255)]
for before, shot in zip(shots, shots[1:]):
    same = ImageChops.difference(before, shot).convert("L").point(lambda level: 255 * (level == 0))
    frames.append(Image.composite(Image.new("RGB", shot.size, "white"), shot, same).quantize(255))
    frames[-1].paste(255, mask=same)
frames[0].save(sys.argv[1], save_all=True, append_images=frames[1:], duration=int(sys.argv[2]),
               loop=0, transparency=255, disposal=1, optimize=False)
`;

const { FILM, PYTHON = "python3" } = process.env;

if (FILM) {
  journey("film", async (visit) => {
    const { page } = visit;
    await page.setViewportSize({ width: 1320, height: 800 });
    await page.emulateMedia({ reducedMotion: "no-preference", colorScheme: "light" });
    await visit.ui("#/watch?file=example:dispatch/slow-worker.yaml");
    await page.getByRole("button", { name: "Pause" }).click();
    await page.locator("[aria-busy=false]").waitFor();
    const time = page.getByLabel("Virtual time");
    await time.fill(String(START_S));
    await page.getByRole("radio", { name: "Single messages" }).check();
    await page.getByText("Each dot is one message").nth(1).waitFor();
    const stage = await page.locator(".stage").boundingBox();
    const clip = {
      x: 0,
      y: 0,
      width: 1320,
      height: Math.ceil((stage?.y ?? 0) + (stage?.height ?? 0)) + 8,
    };

    const files = Array.from({ length: FRAMES }, (_, i) => join(visit.folder, `${i}.png`));
    // The browser's clock moves only between frames, so a slow machine makes the same film.
    await page.clock.install({ time: 0 });
    await page.clock.pauseAt(600_000);
    await page.getByRole("button", { name: "Play", exact: true }).click();
    await page.mouse.move(0, 0);
    for (const path of files) {
      await page.clock.runFor(FRAME_MS);
      await page.screenshot({ path, clip });
    }
    execFileSync(PYTHON, ["-c", JOIN_FRAMES, FILM, String(FRAME_MS), ...files]);
  });
}
