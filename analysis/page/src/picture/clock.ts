import { batch, signal } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";

/** The cursor in virtual time. Pictures, charts and a transport that share one stay in step. */
export class Clock {
  readonly time = signal(0);
  readonly end = signal(0);
  readonly playing = signal(false);
  /** Virtual seconds in a real one. */
  readonly speed = signal(1);
  /** The time at which it waits for more data, such as the next single messages. */
  readonly limits = new Map<object, number>();
  private request = 0;

  seek(time: number) {
    this.time.value = Math.max(0, Math.min(time, this.end.peek()));
  }

  play() {
    if (this.playing.peek()) return;
    if (this.time.peek() >= this.end.peek()) this.seek(0);
    this.playing.value = true;
    let before: number | undefined;
    const step = (now: number) => {
      this.request = requestAnimationFrame(step);
      // A hidden tab gets no frames, and should not jump when it is seen again.
      this.advance(Math.min(now - (before ?? now), 200) / 1000);
      before = now;
    };
    this.request = requestAnimationFrame(step);
  }

  pause() {
    cancelAnimationFrame(this.request);
    this.playing.value = false;
  }

  toggle() {
    if (this.playing.peek()) this.pause();
    else this.play();
  }

  private advance(realSeconds: number) {
    const now = this.time.peek();
    const limit = Math.max(now, Math.min(...this.limits.values()));
    batch(() => {
      this.seek(Math.min(now + realSeconds * this.speed.peek(), limit));
      if (this.time.peek() >= this.end.peek()) this.pause();
    });
  }
}

/** A clock that stops when its component goes. */
export function useClock(): Clock {
  const clock = useMemo(() => new Clock(), []);
  useEffect(() => () => clock.pause(), [clock]);
  return clock;
}
