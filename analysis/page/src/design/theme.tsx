import { computed, effect, signal } from "@preact/signals";
import { Button } from "./controls";

type Theme = "light" | "dark";

function mediaSignal(query: string) {
  const media = matchMedia(query);
  const matches = signal(media.matches);
  media.addEventListener("change", () => (matches.value = media.matches));
  return matches;
}

export const reducedMotion = mediaSignal("(prefers-reduced-motion: reduce)");

const systemIsDark = mediaSignal("(prefers-color-scheme: dark)");
const system = computed<Theme>(() => (systemIsDark.value ? "dark" : "light"));
const chosen = signal<Theme | null>(null);
export const theme = computed(() => chosen.value ?? system.value);

effect(() => {
  document.documentElement.dataset.theme = theme.value;
});

/** Keeps the choice across visits. A report does not, since a file may have no storage. */
export function rememberTheme() {
  try {
    const stored = localStorage.getItem("brokersim.theme");
    if (stored === "light" || stored === "dark") chosen.value = stored;
    effect(() => localStorage.setItem("brokersim.theme", chosen.value ?? "system"));
  } catch {
    // A browser that blocks storage keeps the choice only until the next load.
  }
}

/** Switching back to the system's theme follows the system again. */
export function ThemeSwitch() {
  const other = theme.value === "dark" ? "light" : "dark";
  return (
    <Button
      kind="quiet"
      icon={other === "dark" ? "moon" : "sun"}
      label={`Switch to the ${other} theme`}
      onClick={() => (chosen.value = other === system.value ? null : other)}
    />
  );
}

const resolved = new Map<string, string>();

/** A token's colour, such as that of "accent", for a canvas. Reading it follows the theme. */
export function colour(token: string): string {
  const key = `${theme.value} ${token}`;
  let value = resolved.get(key);
  if (value === undefined) {
    const probe = document.body.appendChild(document.createElement("span"));
    probe.style.colorScheme = theme.value;
    probe.style.color = `var(--${token})`;
    value = getComputedStyle(probe).color;
    probe.remove();
    resolved.set(key, value);
  }
  return value;
}

/** The token of the run at this position, which is the same in every chart and table. */
export const seriesToken = (position: number) => `series-${(position % 6) + 1}`;
