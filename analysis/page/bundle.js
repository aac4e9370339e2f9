// Bundles the page: node bundle.js FOLDER. Packages are also looked for in $NODE_PATH.
import { copyFileSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

// Unlike `import`, `require` honours NODE_PATH.
const { build } = createRequire(import.meta.url)("esbuild");
const here = fileURLToPath(new URL(".", import.meta.url));
const folder = resolve(process.argv[2] ?? join(here, "../../build/page"));

const { metafile } = await build({
  absWorkingDir: here,
  entryPoints: {
    app: "src/app/main.tsx",
    live: "src/live/main.tsx",
    report: "src/report/main.tsx",
  },
  outdir: folder,
  nodePaths: process.env.NODE_PATH ? [process.env.NODE_PATH] : [],
  bundle: true,
  minify: true,
  format: "iife",
  target: "es2022",
  loader: { ".woff2": "dataurl" },
  legalComments: "none",
  metafile: true,
  logLevel: "warning",
});
for (const name of readdirSync(join(here, "public"))) {
  copyFileSync(join(here, "public", name), join(folder, name));
}

function licencesIn(output) {
  const inputs = Object.entries(metafile.outputs)
    .filter(([name]) => name.replace(/\.\w+$/, "").endsWith(`/${output}`))
    .flatMap(([, { inputs }]) => Object.keys(inputs))
    // A font is no input of its own, but is imported by one.
    .flatMap((name) => [name, ...metafile.inputs[name].imports.map(({ path }) => path)]);
  const packages = inputs.flatMap(
    (name) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(name)?.[0] ?? [],
  );
  return [...new Set(packages)].sort().map((path) => {
    const root = resolve(here, path);
    const { name, version } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
    const file = readdirSync(root).find((entry) => /^licen[cs]e/i.test(entry));
    if (!file) throw new Error(`${name} is bundled, but has no licence file`);
    return `${name} ${version}\n\n${readFileSync(join(root, file), "utf8").trim()}\n`;
  });
}

writeFileSync(join(folder, "licences.txt"), licencesIn("app").join("\n\n"));
// A report travels alone, so its script carries the licences.
const script = join(folder, "report.js");
const notices = licencesIn("report").join("\n\n").replaceAll("*/", "* /");
writeFileSync(script, `${readFileSync(script, "utf8")}/*\n${notices}*/\n`);
