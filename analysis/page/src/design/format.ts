/** Figures as a person would write them. What was not measured is a dash. */

export const NOTHING = "–";

type Figure = number | null | undefined;

const isFigure = (value: Figure): value is number => value != null && Number.isFinite(value);

const threeDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** Three digits, or all those before the point: 0.0123, 45.7, 12,346. */
export function formatNumber(value: Figure): string {
  if (!isFigure(value)) return NOTHING;
  return (Math.abs(value) >= 1000 ? whole : threeDigits).format(value || 0);
}

/** For tight places: 950, 12.3k, 4.5M. */
export function formatShort(value: Figure): string {
  return isFigure(value) ? compact.format(value || 0).replace("K", "k") : NOTHING;
}

/** A mean number of messages, as a whole one. */
export const formatCount = (mean: number) => formatShort(Math.round(mean));

/** The same, but a small one keeps a decimal. */
export function formatMean(mean: Figure): string {
  return formatShort(isFigure(mean) && mean < 10 ? Number(mean.toFixed(mean < 0.1 ? 2 : 1)) : mean);
}

/** A small rate is a count of few messages, so two digits say enough. */
export function formatRate(perSecond: Figure): string {
  if (!isFigure(perSecond)) return NOTHING;
  const size = Math.abs(perSecond);
  const [seconds, unit] =
    size === 0 || size >= 0.1 ? [1, "s"] : size * 60 >= 0.1 ? [60, "min"] : [3600, "h"];
  const rate = perSecond * seconds;
  return `${formatShort(Math.abs(rate) < 100 ? Number(rate.toPrecision(2)) : rate)}/${unit}`;
}

export function formatShare(share: Figure): string {
  return isFigure(share) ? `${formatNumber(Math.round(share * 1000) / 10)}%` : NOTHING;
}

/** Each unit, its length in seconds, and the duration from which it is used. */
const units = [
  ["d", 86400, 172800],
  ["h", 3600, 7200],
  ["min", 60, 120],
  ["s", 1, 0.9995],
  ["ms", 1e-3, 0.9995e-4],
  ["µs", 1e-6, 0],
] as const;

export function formatDuration(seconds: Figure): string {
  if (!isFigure(seconds)) return NOTHING;
  if (seconds === 0) return "0 s";
  const [name, length] = units.find(([, , from]) => Math.abs(seconds) >= from) ?? units[5];
  return `${formatNumber(seconds / length)} ${name}`;
}

export const formatMs = (ms: Figure) => formatDuration(isFigure(ms) ? ms / 1000 : ms);

export function formatBytes(bytes: Figure): string {
  if (!isFigure(bytes)) return NOTHING;
  const power = Math.max(0, Math.min(4, Math.floor(Math.log10(Math.abs(bytes)) / 3)));
  return `${formatNumber(bytes / 1000 ** power)} ${["B", "kB", "MB", "GB", "TB"][power] ?? ""}`;
}

/** A point in virtual time, as on a stopwatch: 0:05, 1:02:03, 2d 0:00:10 or 0:05.250. */
export function formatInstant(seconds: number, decimals = 0): string {
  const ticks = Math.floor(seconds * 10 ** decimals + 1e-6);
  const total = Math.floor(ticks / 10 ** decimals);
  const two = (value: number) => String(value).padStart(2, "0");
  const [days, hours] = [Math.floor(total / 86400), Math.floor(total / 3600) % 24];
  const minutes = Math.floor(total / 60) % 60;
  const start = total < 3600 ? `${minutes}` : `${days ? `${days}d ` : ""}${hours}:${two(minutes)}`;
  const fraction = decimals ? `.${String(ticks % 10 ** decimals).padStart(decimals, "0")}` : "";
  return `${start}:${two(total % 60)}${fraction}`;
}

/** "1 queue", "1,200 queues". */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${formatNumber(count)} ${count === 1 ? noun : plural}`;
}
