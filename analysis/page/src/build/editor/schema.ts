// What the scenario's JSON schema allows at a place in the text.

import { keysOf } from "../changes";
import { isMapOfPaths } from "../references";
import { lineEnd, lineStart, type Path, Source } from "../yaml/source";

export interface Schema {
  $ref?: string;
  $defs?: Record<string, Schema>;
  anyOf?: Schema[];
  type?: string | string[];
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  items?: Schema;
  enum?: unknown[];
  const?: unknown;
  examples?: unknown[];
  description?: string;
}

function alternatives(root: Schema, schema: Schema | boolean | undefined): Schema[] {
  if (typeof schema !== "object") return [];
  const others = [root.$defs?.[schema.$ref?.split("/").at(-1) ?? ""], ...(schema.anyOf ?? [])];
  return [schema, ...others.flatMap((other) => alternatives(root, other))];
}

function schemasAt(root: Schema, path: Path): Schema[] {
  const inside = (
    { properties = {}, additionalProperties, items }: Schema,
    step: string | number,
  ) =>
    typeof step === "number"
      ? items
      : Object.hasOwn(properties, step)
        ? properties[step]
        : (additionalProperties ?? items);
  return path.reduce<Schema[]>(
    (schemas, step) => schemas.flatMap((schema) => alternatives(root, inside(schema, step))),
    [root],
  );
}

/** The setting that a place stands for: under a variant, the one that its path names. */
export function settingAt(source: Source, path: Path): Path {
  const depth = path.findIndex((_, index) => isMapOfPaths(path.slice(0, index)));
  return depth < 0 ? path : [...keysOf(source, String(path[depth])), ...path.slice(depth + 1)];
}

export interface Help {
  description?: string;
  values: string[];
  /** False if the values are only examples. */
  areAll: boolean;
}

export function helpAt(root: Schema, path: Path): Help {
  const schemas = schemasAt(root, path);
  const values = schemas.flatMap((schema) => [
    ...(schema.enum ?? schema.examples ?? []),
    ...("const" in schema ? [schema.const] : []),
    ...(schema.type === "boolean" ? [true, false] : []),
  ]);
  return {
    description: schemas.find((schema) => schema.description)?.description,
    values: [...new Set(values.map(String))],
    areAll: schemas.every(({ type }) => type === undefined || type === "boolean"),
  };
}

export interface Suggestions {
  /** Where the text that they replace begins. */
  from: number;
  options: { label: string; apply: string; detail?: string }[];
}

/** Stands for the word at the cursor, so that the parser can say where that is. */
const MARK = "word-at-the-cursor";

/** `namesFor` gives the scenario's own names that a key can take, as YAML. */
export function suggest(
  root: Schema,
  text: string,
  cursor: number,
  namesFor: (key: string) => string[],
): Suggestions | undefined {
  const line = text.slice(lineStart(text, cursor), cursor);
  if (/(^|\s)#/.test(line)) return undefined;
  const from = cursor - (/[\w.@/%*-]*$/.exec(line)?.[0].length ?? 0);
  const rest = text.slice(cursor, lineEnd(text, cursor)).replace(/^[\w.@/%*-]*/, "");
  const beginsEntry = /^\s*(- +)*$/.test(text.slice(lineStart(text, cursor), from));
  const marked = (colon: string) =>
    new Source(text.slice(0, from) + MARK + colon + rest + text.slice(lineEnd(text, cursor)));
  const source = marked(beginsEntry && rest.trim() === "" ? ":" : "");
  const found = source.pathAt(from);
  const isKey = found.at(-1) === MARK;
  const place = isKey ? found.slice(0, -1) : found;
  const suffix = rest.startsWith(":") ? "" : ": ";
  const keysAt = (path: Path, taken: string[]) =>
    [...new Set(schemasAt(root, path).flatMap(({ properties }) => Object.keys(properties ?? {})))]
      .filter((key) => !taken.includes(key))
      .map((key) => ({
        label: key,
        apply: key + suffix,
        detail: helpAt(root, [...path, key]).description,
      }));

  if (isKey && isMapOfPaths(place)) {
    const typed = text.slice(from, cursor).replace(/[^.]*$/, "");
    const path = keysOf(source, typed.slice(0, -1));
    const ids =
      keysAt(path, []).length === 0
        ? source.keys(path).map((id) => ({ label: id, apply: `${id}.` }))
        : [];
    const keys = keysAt(path, []).map((key) =>
      path.length === 0 && keysAt([key.label, "id"], []).length > 0
        ? { ...key, apply: `${key.label}.` }
        : key,
    );
    return { from: from + typed.length, options: [...ids, ...keys] };
  }
  const setting = settingAt(source, place);
  const keys = isKey ? keysAt(setting, source.keys(place)) : [];
  if (keys.length > 0 || (isKey && typeof place.at(-1) !== "number"))
    return { from, options: keys };
  const key = setting.findLast((step) => typeof step === "string") ?? "";
  return {
    from,
    options: [...helpAt(root, setting).values, ...namesFor(key)].map((value) => ({
      label: value,
      apply: value,
    })),
  };
}
