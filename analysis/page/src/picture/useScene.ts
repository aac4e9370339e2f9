import { computed, signal, type ReadonlySignal } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";
import { reducedMotion } from "../design/theme";
import type { Box } from "./boxes";
import type { Clock } from "./clock";
import type { Diagram } from "./diagram";
import { flowDots, LiveDots, type Dot } from "./flows";
import { frameAt } from "./frames";
import type { Scene } from "./paint";
import type { Readings, Scale } from "./readings";
import type { Singles } from "./singles";

/** What moves a picture. Without a clock it is live, and shows the last frame. */
export interface Motion {
  readings: Readings;
  scale: Scale;
  clock?: Clock;
  singles?: Singles;
}

export function timeOf(motion: Motion, box?: Box): number {
  if (!motion.clock) return motion.readings.playback.until_s;
  return motion.clock.time.value + (box && motion.singles ? motion.singles.lead(box) : 0);
}

/** The scene follows the clock by itself, so that playing renders no component. */
export function useScene(
  diagram: Diagram,
  motion: Motion | undefined,
  faded: ReadonlySet<Box>,
  selectedMessage?: string,
): ReadonlySignal<Scene> {
  const liveDots = useLiveDots(motion);
  return useMemo(() => {
    const still = {
      boxes: diagram.boxes,
      dots: [],
      isFaded: (box: Box) => faded.has(box),
      selectedMessage,
    };
    if (!motion) return computed(() => still);
    const { readings, scale, clock, singles } = motion;
    const flows = computed(() => clock && flowDots(readings, scale, clock.speed.value));
    return computed((): Scene => {
      const frames = new Map(
        diagram.boxes.map((box) => [box, frameAt(readings.playback, timeOf(motion, box))]),
      );
      const figures = { readings, scale, frameOf: (box: Box) => frames.get(box) ?? 0 };
      const snapshot = singles?.at(timeOf(motion), !reducedMotion.value);
      const moving = () =>
        reducedMotion.value ? [] : (flows.value?.(timeOf(motion)) ?? liveDots.value);
      return { ...still, figures, singles: snapshot, dots: snapshot?.dots ?? moving() };
    });
  }, [diagram, motion, faded, selectedMessage]);
}

function useLiveDots(motion: Motion | undefined): ReadonlySignal<Dot[]> {
  const [dots, live] = useMemo(() => [signal<Dot[]>([]), new LiveDots()] as const, []);
  const isStill = reducedMotion.value;
  useEffect(() => {
    if (!motion || motion.clock || isStill) return;
    let before = performance.now();
    const step = (now: number) => {
      dots.value = live.advance(
        motion.readings,
        motion.scale,
        Math.max(0, Math.min(now - before, 200)) / 1000,
      );
      before = now;
      const isIdle =
        !dots.peek().length &&
        !motion.readings.playback.edges.some((rates) => rates[motion.readings.playback.frames - 1]);
      if (!isIdle) request = requestAnimationFrame(step);
    };
    let request = requestAnimationFrame(step);
    return () => cancelAnimationFrame(request);
  }, [motion, isStill]);
  return dots;
}
