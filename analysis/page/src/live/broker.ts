/** Talks to `brokersim serve` as the user who has logged in. */
import { signal } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";
import type { Overview, SimState, Snapshot } from "./shapes";

export interface Login {
  user: string;
  authorization: string;
  /** Only an administrator may change the clock or add faults. */
  isAdministrator: boolean;
}

const STORED = "brokersim login";
const PAUSE_MS = 1000;

/** It lasts as long as the tab. */
export const login = signal(JSON.parse(sessionStorage.getItem(STORED) ?? "null") as Login | null);
/** Counts the changes made from here, so that they show at once. */
export const changes = signal(0);

/** The last five minutes, in the steps that the broker keeps. */
export const SAMPLE_S = 5;
export const SAMPLES = `lengths_age=300&lengths_incr=${SAMPLE_S}&msg_rates_age=300&msg_rates_incr=${SAMPLE_S}`;

class Refusal extends Error {
  constructor(
    readonly status: number,
    reason: string,
  ) {
    super(reason);
  }
}

/** A route below /api/, whose parts may hold any text. */
export function api(...parts: string[]): string {
  // A browser takes these for steps between folders, and would so reach another route.
  if (parts.some((part) => part === "." || part === ".."))
    throw new Error("A browser cannot send the names “.” and “..”. Use an AMQP client.");
  return `api/${parts.map(encodeURIComponent).join("/")}`;
}

/** As the API's routes call an exchange. */
export const inRoute = (exchange: string) => exchange || "amq.default";

async function send<T>(method: string, route: string, body?: object | string, as = login.peek()) {
  const response = await fetch(route, {
    method,
    headers: { authorization: as?.authorization ?? "", "content-type": "application/json" },
    body: typeof body === "object" ? JSON.stringify(body) : body,
  }).catch(() => {
    throw new Error("brokersim serve does not answer. This page goes on when it is back.");
  });
  const text = await response.text();
  const isJson = text !== "" && response.headers.get("content-type")?.includes("json");
  const answer: unknown = isJson ? JSON.parse(text) : undefined;
  if (response.ok) return answer as T;
  const { reason = text } = (answer ?? {}) as { reason?: unknown };
  throw new Refusal(response.status, typeof reason === "string" ? reason : JSON.stringify(reason));
}

export const read = <T>(route: string) => send<T>("GET", route);

export async function change<T>(method: string, route: string, body?: object | string): Promise<T> {
  const answer = await send<T>(method, route, body);
  changes.value++;
  return answer;
}

export async function logIn(user: string, password: string): Promise<void> {
  const bytes = new TextEncoder().encode(`${user}:${password}`);
  const authorization = `Basic ${btoa(String.fromCharCode(...bytes))}`;
  const attempt = { user, authorization, isAdministrator: false };
  const { tags } = await send<{ tags: string[] }>("GET", "api/whoami", undefined, attempt).catch(
    (error: unknown) => {
      const isWrong = error instanceof Refusal && error.message === "Not_Authorized";
      throw isWrong ? new Error("The user name or the password is wrong.") : error;
    },
  );
  login.value = { ...attempt, isAdministrator: tags.includes("administrator") };
  sessionStorage.setItem(STORED, JSON.stringify(login.value));
}

export function logOut() {
  sessionStorage.removeItem(STORED);
  login.value = null;
}

async function look(wanted: string): Promise<Snapshot> {
  const listed = await read<{ name: string }[]>("api/vhosts?columns=name");
  const vhosts = listed.map(({ name }) => name);
  const vhost = vhosts.includes(wanted) ? wanted : (vhosts[0] ?? "");
  const list = <K extends keyof Snapshot>(key: K, route = api(key, vhost)) =>
    vhosts.length > 0 ? read<Snapshot[K]>(route) : ([] as never[]);
  const [sim, overview, queues, exchanges, bindings, connections, channels, consumers] =
    await Promise.all([
      read<SimState>("sim/time"),
      read<Overview>(`api/overview?${SAMPLES}`),
      list("queues"),
      list("exchanges"),
      list("bindings"),
      list(
        "connections",
        `${api("vhosts", vhost, "connections")}?columns=name,user,user_provided_name,node,state,channels,type`,
      ),
      list(
        "channels",
        `${api("vhosts", vhost, "channels")}?columns=name,connection_details.name,messages_unacknowledged,message_stats`,
      ),
      list("consumers"),
    ]);
  return {
    sim,
    overview,
    vhosts,
    vhost,
    queues,
    exchanges,
    bindings,
    connections,
    channels,
    consumers,
  };
}

/** The latest look at the broker, which stays while there is an error. */
export function useSnapshot(vhost: string): { snapshot?: Snapshot; error?: Error } {
  const [state, setState] = useState<{ snapshot?: Snapshot; error?: Error }>({});
  useEffect(() => {
    let isOver = false;
    let timer: number | undefined;
    const poll = async () => {
      const began = performance.now();
      try {
        const snapshot = document.hidden ? undefined : await look(vhost);
        if (snapshot && !isOver) setState({ snapshot });
      } catch (error) {
        const isUnknownUser = error instanceof Refusal && error.message === "Not_Authorized";
        if (isUnknownUser) logOut();
        if (!isOver) setState(({ snapshot }) => ({ snapshot, error: error as Error }));
      }
      // The broker has one thread, and its clients should have most of it.
      const pause = Math.max(PAUSE_MS, 4 * (performance.now() - began));
      if (!isOver) timer = window.setTimeout(() => void poll(), pause);
    };
    void poll();
    return () => {
      isOver = true;
      clearTimeout(timer);
    };
  }, [vhost, changes.value]);
  return state;
}
