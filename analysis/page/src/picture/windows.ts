import { effect, signal, untracked } from "@preact/signals";
import type { Messages } from "../api/types";
import type { Clock } from "./clock";
import type { PlayedRun } from "./props";

/** In real seconds: how much to ask for, how early, and the least that one window must last. */
const LENGTH = 60;
const NOTICE = 10;
const SHORTEST = 2;
/** While the cursor is dragged, only the place where it rests is asked for. */
const REST_MS = 100;

export type WindowState =
  | { kind: "ready"; messages: Messages }
  | { kind: "loading" }
  | { kind: "crowded" }
  | { kind: "elsewhere"; messages: Messages }
  | { kind: "failed"; error: string };

/** Keeps the single messages around the cursor at hand, and holds the clock until they are. */
export class MessageWindows {
  readonly state = signal<WindowState>({ kind: "loading" });
  private readonly held = signal<Messages[]>([]);
  private asking?: { from_s: number; cancel: () => void; failure?: WindowState };

  constructor(private readonly run: PlayedRun) {}

  /** The picture needs `ahead` real seconds beyond the cursor. Returns how to stop. */
  follow(clock: Clock, ahead: number): () => void {
    const stop = effect(() => {
      const [time, speed, held] = [clock.time.value, clock.speed.value, this.held.value];
      const usable = (window: Messages) =>
        window.to_s + 1e-6 >= this.run.playback.until_s ? Infinity : window.to_s - ahead * speed;
      untracked(() => {
        const stored = this.run.messages ? undefined : this.run.playback.messages;
        const limit = stored
          ? this.repeat(clock, stored, usable(stored))
          : this.stream(held, time, speed, usable);
        clock.limits.set(this, limit);
      });
    });
    return () => {
      stop();
      this.asking?.cancel();
      this.asking = undefined;
      clock.limits.delete(this);
    };
  }

  /** A file has one stretch, which plays round and round. */
  private repeat(clock: Clock, messages: Messages, usable: number): number {
    const end = Math.max(usable, (messages.from_s + messages.to_s) / 2);
    if (clock.time.value === end && clock.playing.value) clock.seek(messages.from_s);
    const isInside = clock.time.value >= messages.from_s && clock.time.value <= end;
    this.become({ kind: isInside ? "ready" : "elsewhere", messages });
    return isInside ? end : Infinity;
  }

  private stream(
    held: Messages[],
    time: number,
    speed: number,
    usable: (window: Messages) => number,
  ): number {
    const end = (window: Messages) => Math.max(usable(window), window.from_s + SHORTEST * speed);
    const covering = (when: number) =>
      held.findLast((window) => window.from_s <= when + 1e-9 && when < end(window));
    const current = covering(time);
    if (!current) {
      this.ask(time, speed);
      this.become(this.asking?.failure ?? { kind: "loading" });
      return time;
    }
    this.become(
      time < usable(current) ? { kind: "ready", messages: current } : { kind: "crowded" },
    );
    const next = covering(end(current));
    if (!next && end(current) - time < NOTICE * speed) this.ask(end(current), speed);
    return end(next ?? current);
  }

  private become(state: WindowState) {
    const before = this.state.value;
    const windowOf = (each: WindowState) => ("messages" in each ? each.messages : undefined);
    if (before.kind !== state.kind || windowOf(before) !== windowOf(state))
      this.state.value = state;
  }

  private ask(from_s: number, speed: number) {
    if (this.asking?.from_s === from_s) return;
    this.asking?.cancel();
    const request = new AbortController();
    const to_s = Math.min(from_s + LENGTH * speed, this.run.playback.until_s);
    const timer = setTimeout(() => {
      this.run.messages?.(from_s, to_s, request.signal).then(
        (window) => (this.held.value = [...this.held.value.slice(-3), { ...window, from_s }]),
        (error: unknown) => {
          if (request.signal.aborted || !this.asking) return;
          this.asking.failure = { kind: "failed", error: (error as Error).message };
          if (this.state.value.kind === "loading") this.become(this.asking.failure);
        },
      );
    }, REST_MS);
    this.asking = {
      from_s,
      cancel: () => {
        clearTimeout(timer);
        request.abort();
      },
    };
  }
}
