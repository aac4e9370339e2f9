import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import type { Page } from "playwright-core";
import { parse } from "yaml";
import { eventually, HOSTILE, journey, shows } from "./harness";

const editor = (page: Page) => page.locator(".cm-content");
const part = (page: Page, id: string) => page.locator(`[data-part=${JSON.stringify(id)}]`);
const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const handle = (page: Page, name: string) => button(page, `Connect ${name} to…`);
const setting = (page: Page, label: string) =>
  page.getByRole("region", { name: "Settings" }).getByLabel(label, { exact: true });

async function enter(page: Page, label: string, text: string) {
  await setting(page, label).fill(text);
  await setting(page, label).press("Enter");
}

async function add(page: Page, kind: string, name: string) {
  await button(page, `Add ${kind}`).click();
  await part(page, `${kind}s.${kind}`).waitFor();
  await enter(page, "Name", name);
  await part(page, `${kind}s.${name}`).waitFor();
}

async function typeAtEnd(page: Page, text: string) {
  await editor(page).press("Control+End");
  await page.keyboard.insertText(text);
}

journey(
  "a newcomer builds a scenario from nothing, and the command line runs it",
  async (visit) => {
    const { page } = visit;
    await visit.ui("#/build?file=");
    await page.getByText("Start with a producer").waitFor();
    await visit.screen("build-empty");
    await add(page, "producer", "shop");
    await add(page, "exchange", "orders");
    await add(page, "queue", HOSTILE);
    await add(page, "consumer", "billing");

    await handle(page, "orders").dragTo(part(page, `queues.${HOSTILE}`));
    await enter(page, "Binding key", "order.*.paid");
    await shows(editor(page), "routing_key: order.*.paid");
    await visit.screen("build-binding");
    await handle(page, "shop").press("Enter");
    await part(page, "exchanges.orders").press("Enter");
    await shows(editor(page), "exchange: orders, routing_key: order.any.paid");

    const route = page.getByRole("status", { name: "Route" });
    await page.getByLabel("Routing key to try").fill("order.eu.paid");
    await shows(route, /1 queue[^]*onerror[^]*order\.\*\.paid/);
    await page.locator(".box.lit", { hasText: HOSTILE }).waitFor();
    await visit.screen("build-route");
    await page.getByLabel("Routing key to try").fill("order.paid");
    await shows(route, "no binding");
    await page.locator(".box.faded", { hasText: HOSTILE }).waitFor();
    await page.getByLabel("Routing key to try").fill("");

    await part(page, `queues.${HOSTILE}`).click();
    await page.keyboard.press("Delete");
    await shows(
      page.getByRole("status", { name: "Notes" }),
      "and with it 1 binding and consumer billing",
    );
    await visit.screen("build-removed");
    await page.keyboard.press("Control+z");
    await part(page, "consumers.billing").waitFor();

    assert.deepEqual(readdirSync(visit.folder), []);
    await button(page, "Save as…").click();
    await page.getByLabel("File name").fill("shop");
    await visit.screen("build-save-as");
    await page.keyboard.press("Enter");
    await page.waitForURL(/file=shop\.yaml/);
    const summary = JSON.parse(visit.run("run", "shop.yaml", "--json")) as {
      runs: [{ metrics: Record<string, { value: number }> }];
    };
    const throughput = summary.runs[0].metrics["consumers.billing.throughput"]?.value ?? 0;
    assert(throughput > 9 && throughput < 11, `${throughput}/s`);
    assert.deepEqual(Object.keys((parse(visit.read("shop.yaml")) as { queues: object }).queues), [
      HOSTILE,
    ]);
  },
);

const SHOP = `\ufeff# The shop.
duration:   20s   # short

x-worker: &worker {queue: work, prefetch: 10, service: 5ms}
queues:
    work: {}   # one for all
producers:
    web: { routing_key: work, rate: 50/s }
consumers:
    old: *worker
    new: {<<: *worker, count: 2}
`.replaceAll("\n", "\r\n");

journey(
  "the picture and the YAML follow each other, and saving changes only what was changed",
  async (visit) => {
    const { page } = visit;
    visit.write("shop.yaml", SHOP);
    await visit.ui("#/build?file=shop.yaml");
    await part(page, "consumers.old").click();
    await shows(page.locator(".yaml-selected").first(), "old");
    await enter(page, "Prefetch", "lots");
    await shows(page.getByRole("region", { name: "Settings" }).getByRole("alert"), "lots");
    await visit.screen("build-refused");
    await enter(page, "Prefetch", "3");
    await shows(editor(page), "old: {<<: *worker, prefetch: 3}");

    await page.locator(".cm-line", { hasText: "one for all" }).click();
    await page.locator('[data-part="queues.work"][aria-pressed=true]').waitFor();
    await setting(page, "Name").fill("jobs");
    await page.keyboard.press("Tab");
    await page.locator('[data-part="queues.jobs"][aria-pressed=true]').waitFor();
    assert(
      await page
        .getByRole("combobox", { name: "Type" })
        .evaluate((field) => field === document.activeElement),
    );

    await typeAtEnd(page, "    third: {queue: jobs, prefech: 1}");
    await shows(page.getByRole("list", { name: "Problems" }), /Line 12.*prefech.*prefetch/);
    await shows(page.locator(".cm-lintRange-error"), /^prefech$/);
    await shows(page.getByRole("status", { name: "Notes" }), "last valid state");
    assert.equal(await page.locator("[data-part]").count(), 4);
    await visit.screen("build-error");
    await page.keyboard.press("Control+z");

    await typeAtEnd(page, "    third: {queue: jobs, }");
    await page.keyboard.press("ArrowLeft");
    await page.keyboard.type("concu");
    await shows(page.locator(".cm-completionInfo"), "Workers in each instance");
    await visit.screen("build-completion");
    await page.getByRole("option", { name: "concurrency" }).click();
    await page.keyboard.type("2");
    await part(page, "consumers.third").waitFor();
    await editor(page).getByText("duration").hover();
    await shows(page.locator(".yaml-help"), "Virtual time");

    // One history: back through the typing and the renaming, and forward over the renaming.
    while (!(await editor(page).innerText()).includes("work: {}"))
      await button(page, "Undo").click();
    await part(page, "queues.work").waitFor();
    await button(page, "Redo").click();
    await part(page, "queues.jobs").waitFor();

    assert.equal(visit.read("shop.yaml"), SHOP);
    await page.keyboard.press("Control+s");
    const wanted = SHOP.replaceAll(/\bwork\b/g, "jobs").replace(
      "old: *worker",
      "old: {<<: *worker, prefetch: 3}",
    );
    await eventually(() => assert.equal(visit.read("shop.yaml"), wanted));
  },
);

journey(
  "nothing typed is lost to a reload, a second tab, a changed file or a stopped server",
  async (visit) => {
    const { page } = visit;
    visit.write("shop.yaml", SHOP);
    const address = await visit.ui("#/build?file=shop.yaml");
    await typeAtEnd(page, "seed: [");
    await page.reload();
    await shows(editor(page), "seed: [");
    await part(page, "queues.work").waitFor();

    const second = await visit.context.newPage();
    await second.goto(page.url());
    await shows(editor(second), "seed: [");
    await editor(second).press("Control+End");
    await second.keyboard.press("Backspace");
    await second.keyboard.insertText("7");
    await shows(editor(page), "seed: 7");
    await second.close();

    await visit.stopServers();
    await typeAtEnd(page, "  # offline");
    await button(page, "Save").click();
    await shows(page.getByRole("dialog"), "has stopped");
    await visit.screen("build-offline");
    const download = page.waitForEvent("download");
    await button(page, "Download").click();
    await (await download).saveAs(`${visit.folder}/downloaded.txt`);
    assert.equal(visit.read("downloaded.txt"), `${SHOP}seed: 7  # offline`);

    const theirs = `${SHOP}# Someone else's line.\r\n`;
    visit.write("shop.yaml", theirs);
    await visit.start("ui", "--port", new URL(address).port, "--no-open");
    await button(page, "Try again").click();
    await page.getByRole("dialog", { name: "changed on disk" }).waitFor();
    await visit.screen("build-conflict");
    await page.reload();
    await shows(page.getByRole("status", { name: "State of the file" }), "Changed on disk");
    await button(page, "Save").click();
    await page.getByLabel("File name").fill("shop.yaml");
    await page.keyboard.press("Enter");
    await shows(page.getByRole("dialog").getByRole("alert"), "exists already");
    await page.getByLabel("File name").fill("mine.yaml");
    await page.keyboard.press("Enter");
    await page.waitForURL(/file=mine\.yaml/);
    assert.equal(visit.read("mine.yaml"), visit.read("downloaded.txt"));
    assert.equal(visit.read("shop.yaml"), theirs);
  },
);
