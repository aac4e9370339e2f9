/** A metric's name in plain words, and its figure with its unit. */
import labels from "../../../brokersim/labels.json";
import type { Estimate } from "../api/types";
import {
  formatBytes,
  formatDuration,
  formatMs,
  formatNumber,
  formatShare,
  NOTHING,
} from "./format";

const statistics = new Map<string, string>(Object.entries(labels.statistics));
const metrics = new Map<string, string[]>(Object.entries(labels.metrics));

export interface Described {
  /** "total", or a part's id. */
  subject: string;
  label: string;
  unit: string;
}

/** A part's name may hold dots, so a metric is read from its end. */
export function describe(metric: string): Described {
  const words = metric.split(".");
  const statistic = words.length > 2 ? statistics.get(words.at(-1) ?? "") : undefined;
  if (statistic) words.pop();
  const length = metrics.has(words.slice(-2).join(".")) ? 2 : 1;
  const name = words.splice(-length).join(".");
  const [label = name, unit = ""] = metrics.get(name) ?? [];
  return { subject: words.join("."), label: statistic ? `${label}, ${statistic}` : label, unit };
}

/** "work" for "queues.work", and nothing for "total". */
export const nameOf = (subject: string) => subject.split(".").slice(1).join(".");

const formats: Record<string, ((value: number) => string) | undefined> = {
  ms: formatMs,
  s: formatDuration,
  "/s": (value) => `${formatNumber(value)}/s`,
  share: formatShare,
  bytes: formatBytes,
};

export function formatMetric(unit: string, value: number | null | undefined): string {
  return value == null ? NOTHING : (formats[unit] ?? formatNumber)(value);
}

/** Two digits say all that an interval can. */
export function formatInterval(unit: string, { ci95 }: Estimate): string {
  return ci95 ? `± ${formatMetric(unit, Number(ci95.toPrecision(2)))}` : "";
}

/** A paired difference, if it is beyond noise and at least a hundredth. */
export function formatDifference(unit: string, first?: Estimate, difference?: Estimate): string {
  const [before, change, noise] = [first?.value, difference?.value, difference?.ci95];
  if (before == null || change == null || noise == null) return "";
  if (Math.abs(change) <= Math.max(noise, 0.01 * Math.abs(before))) return "";
  const size = formatMetric(unit, Math.abs(change));
  return `${change > 0 ? "▲" : "▼"} ${unit === "share" ? size.replace("%", size === "1%" ? " point" : " points") : size}`;
}
