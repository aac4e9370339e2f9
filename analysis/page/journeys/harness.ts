// Drives the installed program in Chromium. A journey fails on any console error, and on any
// request that leaves it.
//
//   BROKERSIM_BUILD  the build to install into a temporary prefix, with $CMAKE
//   BROKERSIM        instead, a program to use as it is
//   CHROMIUM         the browser, if it is not `chromium` on PATH
//   JOURNEY          run only those whose names hold this
//   SCREENSHOTS      a folder for a picture of every screen, in both themes

import assert from "node:assert/strict";
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import {
  type Browser,
  type BrowserContext,
  chromium,
  type Locator,
  type Page,
} from "playwright-core";

/** Only a journey that fails waits this long. */
const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 120_000);

/** A name that would run, or break the layout, if it were ever taken for markup. */
export const HOSTILE = `<img src=x onerror="alert(1)">&amp;'{{7*7}}`;

let installed: string | undefined;

function program(): string {
  if (process.env.BROKERSIM) return resolve(process.env.BROKERSIM);
  if (installed) return installed;
  const build = process.env.BROKERSIM_BUILD;
  assert(build, "Set BROKERSIM_BUILD to a build, or BROKERSIM to a program.");
  const prefix = mkdtempSync(join(tmpdir(), "prefix-"));
  execFileSync(process.env.CMAKE ?? "cmake", ["--install", build, "--prefix", prefix]);
  return (installed = join(prefix, "bin/brokersim"));
}

function launch(): Promise<Browser> {
  const onPath = (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find((path) => existsSync(path));
  assert(executablePath, "Install chromium, or set CHROMIUM to a browser.");
  return chromium.launch({
    executablePath,
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
  });
}

/** Tries until the assertions hold. */
export async function eventually(assertions: () => unknown): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      await assertions();
      return;
    } catch (failure) {
      if (Date.now() > deadline) throw failure;
      await setTimeout(50);
    }
  }
}

/** Waits until an element's text holds this. */
export function shows(element: Locator, wanted: string | RegExp): Promise<void> {
  return eventually(async () => {
    const text = await element.innerText();
    assert(
      typeof wanted === "string" ? text.includes(wanted) : wanted.test(text),
      `${String(wanted)} is not in: ${text}`,
    );
  });
}

/** One person's folder, servers and browser window. */
export class Visit {
  readonly folder = mkdtempSync(join(tmpdir(), "visit-"));
  readonly complaints: string[] = [];
  private readonly origins = new Set<string>();
  private readonly servers: ChildProcess[] = [];
  private hasStoppedServer = false;

  constructor(
    readonly context: BrowserContext,
    readonly page: Page,
  ) {
    context.setDefaultTimeout(PATIENCE_MS);
    context.on("weberror", (error) =>
      this.complaints.push(`uncaught: ${error.error().stack ?? error.error().message}`),
    );
    context.on("console", (message) => {
      const isOfStoppedServer = this.hasStoppedServer && message.text().includes("net::ERR_");
      if (message.type() === "error" && !isOfStoppedServer)
        this.complaints.push(`console: ${message.text()} at ${message.location().url}`);
    });
    context.on("request", (request) => {
      const url = new URL(request.url());
      if (!/^(data|blob|file):$/.test(url.protocol) && !this.origins.has(url.origin))
        this.complaints.push(`request: ${url.href}`);
    });
    context.on("dialog", (dialog) => {
      this.complaints.push(`${dialog.type()}: ${dialog.message()}`);
      void dialog.accept();
    });
  }

  write(name: string, text: string): void {
    mkdirSync(dirname(join(this.folder, name)), { recursive: true });
    writeFileSync(join(this.folder, name), text);
  }

  read(name: string): string {
    return readFileSync(join(this.folder, name), "utf8");
  }

  /** Runs a command of the program to its end, and returns what it printed. */
  run(...words: string[]): string {
    return execFileSync(program(), words, { cwd: this.folder, encoding: "utf8", stdio: "pipe" });
  }

  /** Starts a command that serves a page, and returns the address that it prints. */
  start(...words: string[]): Promise<string> {
    const server = spawn(program(), words, { cwd: this.folder, stdio: ["ignore", "pipe", "pipe"] });
    this.servers.push(server);
    return new Promise((found, fail) => {
      let printed = "";
      const onData = (data: Buffer) => {
        printed += data.toString();
        const address = /http:\/\/127\.0\.0\.1:\d+(?=\D)/.exec(printed)?.[0];
        if (address === undefined) return;
        this.origins.add(address);
        found(address);
      };
      server.stdout.on("data", onData);
      server.stderr.on("data", onData);
      server
        .on("error", fail)
        .on("close", () => fail(new Error(`brokersim ${words.join(" ")} ended: ${printed}`)));
    });
  }

  /** Starts `brokersim ui` on the folder, and opens a route such as "#/build?file=shop.yaml". */
  async ui(route = "", ...words: string[]): Promise<string> {
    const address = await this.start("ui", ...words, "--port", "0", "--no-open");
    await this.page.goto(`${address}/${route}`);
    return address;
  }

  async stopServers(): Promise<void> {
    this.hasStoppedServer = true;
    for (const server of this.servers.splice(0)) {
      if (server.kill()) await once(server, "exit");
    }
  }

  /** Marks a screen. It is photographed only if SCREENSHOTS is set. */
  async screen(name: string, page = this.page): Promise<void> {
    const folder = process.env.SCREENSHOTS;
    if (!folder) return;
    for (const colorScheme of ["dark", "light"] as const) {
      await page.emulateMedia({ colorScheme });
      await page.evaluate(
        () => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))),
      );
      await page.screenshot({
        path: join(folder, `${name}-${colorScheme}.png`),
        animations: "disabled",
      });
    }
  }
}

let browser: Promise<Browser> | undefined;
let unfinished = 0;

/**
 * A test with a folder and a window of its own. The window asks for reduced motion, so nothing
 * plays by itself.
 */
export function journey(name: string, steps: (visit: Visit) => Promise<void>): void {
  if (!name.includes(process.env.JOURNEY ?? "")) return;
  unfinished++;
  test(name, async () => {
    const shared = await (browser ??= launch());
    const context = await shared.newContext({
      viewport: { width: 1366, height: 768 },
      reducedMotion: "reduce",
    });
    const visit = new Visit(context, await context.newPage());
    try {
      await steps(visit);
      assert.deepEqual(visit.complaints, []);
    } catch (failure) {
      console.log(
        [...visit.complaints, `The page says:\n${await visit.page.innerText("body").catch(String)}`]
          .join("\n")
          .slice(0, 3000),
      );
      await visit.screen("failed").catch(String);
      throw failure;
    } finally {
      await context.close();
      await visit.stopServers();
      if (--unfinished === 0) await shared.close();
    }
  });
}
