import { useState } from "preact/hooks";
import type { PartId } from "../api/types";
import { Icon } from "../design/Icon";
import { useKeys } from "../design/useKeys";
import type { Box } from "./boxes";
import { Curve, type Point } from "./curve";
import type { PictureProps } from "./props";

interface Attempt {
  from: Box;
  /** The end of the line, while it is dragged. */
  pointer?: Point;
}

/** Joining two parts: drag from one's handle to the other, or press the handle and then the other. */
export function useConnecting(
  boxes: Box[],
  { canConnect, onConnect }: Pick<PictureProps, "canConnect" | "onConnect">,
) {
  const [attempt, setAttempt] = useState<Attempt>();
  const cancel = () => setAttempt(undefined);
  useKeys({ Escape: attempt && cancel });

  const allows = (from: Box, to: Box) =>
    from.parts.length === 1 && to.parts.length === 1 && canConnect?.(from.id, to.id) === true;
  const finish = (to: PartId | undefined) => {
    const target = boxes.find(({ id }) => id === to);
    if (attempt && target && allows(attempt.from, target)) onConnect?.(attempt.from.id, target.id);
    cancel();
  };

  const drag = (from: Box, event: PointerEvent & { currentTarget: HTMLElement }) => {
    const { currentTarget: handle, clientX, clientY } = event;
    const card = handle.parentElement?.getBoundingClientRect();
    if (!card || !handle.hasPointerCapture(event.pointerId)) return;
    const scale = card.width / from.width;
    const pointer = {
      x: from.x + (clientX - card.x) / scale,
      y: from.y + (clientY - card.y) / scale,
    };
    if (
      attempt?.pointer ||
      Math.hypot(clientX - card.right, clientY - card.y - card.height / 2) > 14
    ) {
      setAttempt({ from, pointer });
    }
  };

  const handle = (box: Box) =>
    onConnect &&
    boxes.some((other) => allows(box, other)) && (
      <button
        type="button"
        class="handle"
        aria-label={`Connect ${box.title} to…`}
        title="Drag to connect"
        aria-pressed={attempt?.from.id === box.id}
        onPointerDown={(event) => {
          event.stopPropagation();
          event.currentTarget.setPointerCapture(event.pointerId);
        }}
        onPointerMove={(event) => drag(box, event)}
        onPointerCancel={cancel}
        // The handle has the pointer, so a drag also ends in a click on it.
        onClick={({ clientX, clientY }) => {
          if (!attempt?.pointer)
            setAttempt(attempt?.from.id === box.id ? undefined : { from: box });
          else {
            const under = document.elementFromPoint(clientX, clientY)?.closest(".box");
            finish(under?.querySelector<HTMLElement>("[data-part]")?.dataset.part);
          }
        }}
      >
        <Icon name="plus" />
      </button>
    );

  const start = attempt && {
    x: attempt.from.x + attempt.from.width,
    y: attempt.from.y + attempt.from.height / 2,
  };
  return {
    from: attempt?.from,
    isTarget: (box: Box) => attempt !== undefined && allows(attempt.from, box),
    finish,
    handle,
    line: start && attempt.pointer && (
      <svg class="links" aria-hidden="true">
        <path class="link-new" d={Curve.through([start, attempt.pointer]).path} />
      </svg>
    ),
  };
}
