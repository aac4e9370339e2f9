/** Where the page is. It all stands in the address's hash: #/VIEW?NAME=VALUE. */
import { signal } from "@preact/signals";

export type Parameters = Record<string, string | undefined>;

function current(): { view: string; parameters: Parameters } {
  const [, view = "", query] = /^#\/([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  return { view, parameters: Object.fromEntries(new URLSearchParams(query)) };
}

export const route = signal(current());
addEventListener("hashchange", () => (route.value = current()));

export function href(view: string, parameters: Parameters = {}): string {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(parameters)) {
    if (value !== undefined) query.set(name, value);
  }
  return `#/${view}?${query.toString()}`.replace(/\?$/, "");
}

export function go(view: string, parameters: Parameters = {}) {
  location.hash = href(view, parameters);
}

/** Changes some parameters of this view, and adds nothing to the browser's history. */
export function amend(parameters: Parameters) {
  history.replaceState(
    null,
    "",
    href(route.value.view, { ...route.value.parameters, ...parameters }),
  );
  route.value = current();
}
