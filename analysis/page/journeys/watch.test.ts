import assert from "node:assert/strict";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Locator, Page } from "playwright-core";
import { eventually, HOSTILE, journey, shows } from "./harness";

const part = (within: Page | Locator, id: string) =>
  within.locator(`[data-part=${JSON.stringify(id)}]`);
const seek = (page: Page, seconds: number) => page.getByLabel("Virtual time").fill(String(seconds));
const cursor = async (page: Page) => Number(await page.getByLabel("Virtual time").inputValue());

journey("watch: from the gallery to one message's story", async (visit) => {
  const { page } = visit;
  await visit.ui();
  await shows(page.getByRole("main"), "A rolling restart");
  await visit.screen("gallery");
  await page.getByRole("button", { name: "Switch to the dark theme" }).click();
  await page.reload();
  await page.getByRole("button", { name: "Switch to the light theme" }).click();
  await page.getByLabel("Search the scenarios").fill("one worker slow p99");
  await page.getByRole("link", { name: /One worker in four/ }).click();
  await shows(page.locator(".answer"), /fair dispatch cuts p99 latency from \d{3} to \d\d\b/i);
  await shows(page.getByRole("region", { name: "Detail" }), /Latency, p99\s+\d{3} ms\s*± \d+ ms/);

  // Round-robin keeps the slow worker much busier than fair dispatch does.
  const roundRobin = page.getByRole("group", { name: "Picture of round-robin" });
  const fair = page.getByRole("group", { name: "Picture of fair" });
  const busy = async (picture: Locator) =>
    Number(/(\d+)% busy/.exec(await part(picture, "consumers.slow").innerText())?.[1]);
  let lead = 0;
  for (const seconds of [60, 120, 180, 240]) {
    await seek(page, seconds);
    await shows(page.getByRole("group", { name: "Playback" }), `${seconds / 60}:00`);
    lead += (await busy(roundRobin)) - (await busy(fair));
  }
  assert(lead > 40, `${lead}`);
  await shows(page.getByRole("figure").first(), /Throughput\s+round-robin\s+1\d\d\/s/);
  await visit.screen("watch");

  await page.keyboard.press(" ");
  await eventually(async () => assert((await cursor(page)) > 240));
  await page.getByRole("button", { name: "Pause" }).click();

  const chart = page.locator(".seekable").first();
  const { width = 0 } = (await chart.boundingBox()) ?? {};
  await chart.click({ position: { x: width / 3, y: 20 } });
  assert(Math.abs((await cursor(page)) - 100) < 2);

  await part(roundRobin, "consumers.fast").click({ position: { x: 40, y: 15 } });
  await shows(page.getByRole("complementary"), /Prefetch[^]*Busy/);

  // Zooming in shows single messages. The cursor steps on until the slow worker has one.
  await page.keyboard.press("Escape");
  await page.getByRole("button", { name: "Zoom in" }).click();
  await page.getByText("Each dot is one message").nth(1).waitFor();
  const card = part(roundRobin, "consumers.slow");
  await eventually(async () => {
    await page.keyboard.press(".");
    const { x = 0, y = 0, width = 0, height = 0 } = (await card.boundingBox()) ?? {};
    await page.mouse.move(x + 0.89 * width, y + 0.52 * height);
    assert.equal(await page.locator(".over-dot").count(), 1);
  });
  await page.mouse.down();
  await page.mouse.up();
  await shows(page.getByRole("complementary").getByRole("list"), /web publishes[^]*slow completes/);
  await visit.screen("story");
});

journey("watch: a node dies, and another is elected", async (visit) => {
  const { page } = visit;
  visit.write(
    "crash.yaml",
    `duration: 60s
replications: 1
cluster: {nodes: [a, b, c]}
queues: {jobs: {type: quorum, node: a}}
producers: {web: {routing_key: jobs, rate: 20/s, nodes: [b]}}
consumers: {workers: {queue: jobs, nodes: [c]}}
timeline: [{at: 20s, crash: nodes.a, for: 20s}]
`,
  );
  await visit.ui("", "crash.yaml");
  await seek(page, 10);
  await shows(part(page, "nodes.a"), /up\s+jobs/);
  await seek(page, 21);
  await shows(part(page, "nodes.a"), "down");
  await shows(page.getByRole("log"), /crash[^]*now leads jobs/);
  await shows(part(page, "queues.jobs"), /\b[bc]$/);
  await visit.screen("cluster");
  await seek(page, 50);
  await shows(part(page, "nodes.a"), "up");
});

journey(
  "watch: sleeping retries are seen, and a panel pushes no part out of view",
  async (visit) => {
    const { page } = visit;
    await visit.ui("#/watch?file=example:retry/jitter.yaml");
    // The answer is about the third variant, so that one plays beside the first.
    await page.getByRole("group", { name: "Picture of jitter" }).waitFor();
    const picture = page.getByRole("group", { name: "Picture of fixed-delay" });
    await seek(page, 14);
    await shows(part(picture, "consumers.service"), /2\d\d held back/);

    await part(picture, "consumers.service").click();
    await shows(page.getByRole("complementary"), "Held back for a retry");
    await eventually(async () => {
      const frame = await picture.boundingBox();
      for (const id of ["producers.web", "consumers.service"]) {
        const card = await part(picture, id).boundingBox();
        assert(
          frame && card && card.x >= frame.x && card.x + card.width <= frame.x + frame.width,
          id,
        );
      }
    });
    await visit.screen("retries");
  },
);

journey("watch: one queue among 500, with a name that stays text", async (visit) => {
  const { page } = visit;
  const names = [...Array.from({ length: 499 }, (_, i) => `tenant-${i}`), HOSTILE];
  const each = (settings: (name: string) => object) =>
    Object.fromEntries(names.map((name) => [name, settings(name)]));
  const scenario = {
    duration: "10s",
    replications: 1,
    description: HOSTILE,
    exchanges: { events: { type: "fanout" } },
    queues: each(() => ({})),
    bindings: names.map((destination) => ({ source: "events", destination })),
    producers: { web: { exchange: "events", rate: "1/s" } },
    consumers: each((queue) => ({ queue })),
  };
  visit.write("many.yaml", JSON.stringify(scenario));
  await visit.ui("", "many.yaml");
  await shows(page.getByRole("heading", { level: 1 }), HOSTILE);
  await seek(page, 5);
  assert((await page.locator(".card").count()) <= 6);
  await page.getByRole("button", { name: /^499 queues tenant-\*/ }).click();
  await shows(page.getByRole("complementary"), "the other 491");
  await visit.screen("many");

  await page.keyboard.press("/");
  await page.keyboard.type("onerror");
  await page.keyboard.press("Enter");
  await shows(page.getByRole("complementary"), HOSTILE);
  await eventually(async () => assert.equal(await page.locator(".card").count(), 4));
  await shows(part(page, `queues.${HOSTILE}`), HOSTILE);
});

journey("watch: report.html plays without a server", async (visit) => {
  const { page } = visit;
  visit.run("examples", "examples");
  visit.run(
    "compare",
    "examples/dispatch/slow-worker.yaml",
    "--set",
    "duration=40s",
    "--set",
    "expect=[]",
    "--replications",
    "1",
    "-o",
    "out",
  );
  await page.goto(pathToFileURL(join(visit.folder, "out/report.html")).href);
  await page.getByRole("button", { name: "Play", exact: true }).click();
  await eventually(async () => assert((await cursor(page)) > 0));
  await page.getByRole("button", { name: "Pause" }).click();

  // The keyboard alone also leads to a story.
  await page.keyboard.press("m");
  await part(page, "consumers.slow").first().press("Enter");
  const inspector = page.getByRole("complementary");
  await inspector
    .getByRole("button", { name: /^web:0:\d+$/ })
    .first()
    .press("Enter");
  await shows(inspector.getByRole("list"), /Completed by slow/);
  await visit.screen("report");
});
