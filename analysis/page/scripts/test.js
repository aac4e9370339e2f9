// Runs the page's unit tests and its journeys in one process: node scripts/test.js [WORD...]
// With words, only the files whose paths hold one. journeys/harness.ts lists the environment.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const page = fileURLToPath(new URL("..", import.meta.url));
const packages = process.env.NODE_PATH ?? join(page, "node_modules");
const { buildSync } = createRequire(import.meta.url)("esbuild");

const words = process.argv.slice(2);
const files = ["src", "journeys"]
  .flatMap((top) =>
    readdirSync(join(page, top), { recursive: true }).map((name) => `./${top}/${name}`),
  )
  .filter(
    (path) =>
      path.endsWith(".test.ts") &&
      (words.length === 0 || words.some((word) => path.includes(word))),
  );
if (files.length === 0) throw new Error(`No test file has ${words.join(" or ")} in its path.`);

const folder = mkdtempSync(join(tmpdir(), "brokersim-page-"));
const outfile = join(folder, "tests.cjs");
buildSync({
  stdin: {
    contents: files.map((path) => `import ${JSON.stringify(path)};`).join("\n"),
    resolveDir: page,
  },
  outfile,
  nodePaths: [packages],
  bundle: true,
  platform: "node",
  external: ["playwright-core"],
  loader: { ".css": "empty" },
  sourcemap: "inline",
  logLevel: "warning",
});
const { status } = spawnSync(
  process.execPath,
  ["--enable-source-maps", "--test-reporter=spec", outfile],
  {
    stdio: "inherit",
    env: {
      ...process.env,
      NODE_PATH: packages,
      BROKERSIM_SOURCE: join(page, "../.."),
      TMPDIR: folder,
    },
  },
);
rmSync(folder, { recursive: true });
process.exit(status ?? 1);
