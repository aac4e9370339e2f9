import { useEffect, useRef } from "preact/hooks";

const TYPING =
  "input:not([type=range], [type=radio]), textarea, select, [contenteditable], dialog *";

/** Keys that work anywhere on the page, except where they would type or press something. */
export function useKeys(actions: Record<string, (() => void) | undefined>) {
  const newest = useRef(actions);
  newest.current = actions;
  useEffect(() => {
    const act = (event: KeyboardEvent) => {
      const action = newest.current[event.key];
      if (!action || event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented)
        return;
      const taken = event.key === " " ? `${TYPING}, button, summary` : TYPING;
      if (event.target instanceof Element && event.target.closest(taken)) return;
      event.preventDefault();
      action();
    };
    addEventListener("keydown", act);
    return () => removeEventListener("keydown", act);
  }, []);
}
