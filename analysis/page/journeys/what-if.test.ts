import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import type { Summary } from "../src/api/types";
import { formatInterval, formatMetric } from "../src/design/metrics";
import { eventually, HOSTILE, journey, shows } from "./harness";

const result = (page: Page) => page.locator('[aria-label="Result"][aria-busy=false]');
const slider = (page: Page, part: string, name: string) =>
  page.getByRole("region", { name: part }).getByRole("slider", { name, exact: true });
const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });

journey(
  "a slider gives the figures that the command line gives, and a kept change does too",
  async (visit) => {
    const { page } = visit;
    await visit.ui("#/what-if?file=example:dispatch/slow-worker.yaml");
    await shows(result(page), "Move a slider");
    await page.locator("[data-part]").first().waitFor();
    await visit.screen("what-if-start");
    await slider(page, "consumer slow", "Prefetch").press("Home");
    await shows(result(page), /prefetch 1.* cuts p99 latency/i);
    await eventually(async () =>
      assert.equal(await page.locator('[data-part="consumers.slow"]').count(), 2),
    );
    await visit.screen("what-if-slider");

    await page.reload();
    await shows(result(page), /prefetch 1/i);
    const latency = await result(page)
      .getByRole("group", { name: "Latency, p99", exact: true })
      .innerText();
    await button(page, "Keep as variant").click();
    await page.getByText("It is in the YAML now").waitFor();
    await button(page, "Save as…").click();
    await page.getByLabel("File name").fill("mine.yaml");
    await page.keyboard.press("Enter");
    await page.waitForURL(/file=mine\.yaml/);
    assert.match(
      visit.read("mine.yaml"),
      /# prefetch 1\n {2}prefetch-10: \{\}\n {2}what-if: \{consumers\.slow\.prefetch: 1\}\n/,
    );
    const { runs } = JSON.parse(
      visit.run("compare", "mine.yaml", "--json", "--set", "expect=null"),
    ) as Summary;
    for (const { name, metrics } of runs.slice(-2)) {
      const estimate = metrics["total.latency_ms.p99"];
      assert(
        estimate &&
          latency.includes(
            `${formatMetric("ms", estimate.value)} ${formatInterval("ms", estimate)}`,
          ),
        `${name} is not in ${latency}`,
      );
    }

    await page.getByLabel("Before").selectOption("round-robin");
    await page.getByLabel("After").selectOption("fair");
    await shows(result(page), /fair.* cuts p99 latency/i);
    // Fair dispatch overrules a prefetch, so the slider takes the policy along.
    await slider(page, "consumer slow", "Prefetch").press("End");
    await eventually(async () =>
      assert.equal(await page.getByLabel("Dispatch").inputValue(), "prefetch"),
    );
    await shows(result(page), "fair, changed");
  },
);

journey(
  "a framework's own settings have sliders, and a fault goes on the timeline",
  async (visit) => {
    const { page } = visit;
    const name = JSON.stringify(HOSTILE);
    const text = `duration: 100s
producers:
  mail: {rate: 8/s, work: 400ms}
consumers:
  ${name}:
    count: 2
    framework: {celery: {worker_concurrency: 2}}
`;
    visit.write("tasks.yaml", text);
    await visit.ui("#/what-if?file=tasks.yaml");
    await slider(page, HOSTILE, "worker_concurrency").press("ArrowRight");
    await shows(result(page), "worker_concurrency 3");
    assert.equal(await page.getByLabel("Dispatch").count(), 0);

    await button(page, "Add a fault").click();
    await page.getByRole("radio", { name: "All 2" }).check();
    await slider(page, "Faults", "At").press("ArrowRight");
    await shows(result(page), /Lost\s+Before\s*0\s+After\s*[1-9]/);
    await page.locator(".outcome > :not(.outdated) > .stage").waitFor();
    await visit.screen("what-if-fault");
    await button(page, "Keep").click();
    await page.getByText("It is in the YAML now").waitFor();
    await button(page, "Save").click();
    const fault = `timeline:\n  - {at: 41s, crash: ${JSON.stringify(`consumers.${HOSTILE}`)}, for: 10s}\n`;
    await eventually(() =>
      assert.equal(
        visit.read("tasks.yaml"),
        text.replace("concurrency: 2", "concurrency: 3") + fault,
      ),
    );
  },
);

journey("a long run shows its progress, and a newer change ends it", async (visit) => {
  const { page } = visit;
  visit.write(
    "long.yaml",
    `duration: 10s
queues: {work: {}}
producers: {web: {routing_key: work, rate: 10/s}}
consumers: {workers: {queue: work, service: 1us}}
variants:
  endless: {duration: 1000h, producers.web.rate: 10000/s}
  busy: {producers.web.rate: 500/s}
`,
  );
  await visit.ui("#/what-if?file=long.yaml");
  await shows(result(page), "Throughput is");
  await page.getByLabel("After").selectOption("endless");
  await page.getByRole("progressbar").waitFor();
  assert.equal(await page.getByText("Throughput is").count(), 0);
  await visit.screen("what-if-progress");
  await page.getByLabel("After").selectOption("busy");
  await shows(result(page), /busy.* raises throughput/i);
  assert.equal(await page.getByRole("progressbar").count(), 0);
});
