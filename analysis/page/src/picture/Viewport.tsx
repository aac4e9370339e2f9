import { effect, type ReadonlySignal } from "@preact/signals";
import type { ComponentChildren, HTMLAttributes } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { colour } from "../design/theme";
import { useSize } from "../design/useSize";
import { distance, type Point, type Rectangle } from "./curve";
import type { Dot } from "./flows";
import { Painter, type Scene } from "./paint";
import { sharesOf, type Viewpoint } from "./viewpoint";

interface ViewportProps {
  label: string;
  bounds: Rectangle;
  viewpoint: Viewpoint;
  /** The id of the selected box, which is brought into view. */
  selected?: string;
  scene: ReadonlySignal<Scene>;
  onDot: (dot: Dot) => void;
  onBackground: () => void;
  /** They lie in the diagram's own coordinates, under the canvas. */
  children: ComponentChildren;
}

const arrows: Record<string, [number, number] | undefined> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** A window on a diagram, which can be dragged and zoomed, with a canvas for what moves. */
export function Viewport({
  label,
  bounds,
  viewpoint,
  selected,
  scene,
  onDot,
  onBackground,
  children,
}: ViewportProps) {
  const frame = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const press = useRef<{ last: Point; dot?: Dot; hasMoved: boolean } | undefined>(undefined);
  const size = useSize(frame);
  const { x, y, scale } = viewpoint.transform(bounds, size);
  const density = devicePixelRatio;

  useLayoutEffect(() => {
    const pen = canvas.current?.getContext("2d");
    if (!pen) return;
    const painter = new Painter(pen, colour);
    return effect(() => {
      pen.reset();
      pen.setTransform(scale * density, 0, 0, scale * density, x * density, y * density);
      painter.paint(scene.value);
    });
  }, [scene, x, y, scale, size, density]);

  const pointAt = ({ clientX, clientY }: MouseEvent): Point => {
    const corner = frame.current?.getBoundingClientRect() ?? { x: 0, y: 0 };
    return { x: (clientX - corner.x - x) / scale, y: (clientY - corner.y - y) / scale };
  };
  const dotAt = (event: MouseEvent) => {
    const point = pointAt(event);
    const near = scene.peek().dots.filter((dot) => distance(dot, point) < dot.radius + 5 / scale);
    return near.sort((a, b) => distance(a, point) - distance(b, point))[0];
  };
  const move = (across: number, down: number) =>
    viewpoint.moveBy(across / scale / bounds.width, down / scale / bounds.height);

  const reveal = (element: Element | null | undefined) => {
    // A panel that has just opened has narrowed the frame, and the diagram is not fitted to it yet.
    if (!element || frame.current?.clientWidth !== size.width) return;
    const [inner, outer] = [element.getBoundingClientRect(), frame.current.getBoundingClientRect()];
    const beyond = (before: number, after: number) => Math.min(0, before) + Math.max(0, after);
    const across = beyond(inner.left - outer.left, inner.right - outer.right);
    const down = beyond(inner.top - outer.top, inner.bottom - outer.bottom);
    if (across || down) move(across + 16 * Math.sign(across), down + 16 * Math.sign(down));
  };
  useEffect(
    () => reveal(frame.current?.querySelector(".card[aria-pressed=true]")),
    [selected, size],
  );

  const handlers: HTMLAttributes<HTMLDivElement> = {
    onPointerDown(event) {
      const last = { x: event.clientX, y: event.clientY };
      // A dot is picked as the button goes down, since it has moved on when the button comes up.
      press.current = { last, dot: dotAt(event), hasMoved: false };
    },
    onPointerMove(event) {
      const now = { x: event.clientX, y: event.clientY };
      const held = event.buttons === 1 ? press.current : undefined;
      event.currentTarget.classList.toggle("over-dot", !held && dotAt(event) !== undefined);
      if (!held || (!held.hasMoved && distance(held.last, now) < 5)) return;
      event.currentTarget.setPointerCapture(event.pointerId);
      move(held.last.x - now.x, held.last.y - now.y);
      press.current = { last: now, hasMoved: true };
    },
    onClickCapture(event) {
      const { dot, hasMoved } = (event.detail > 0 && press.current) || {};
      press.current = undefined;
      if (dot || hasMoved) event.stopPropagation();
      if (dot) onDot(dot);
      else if (!hasMoved && event.target === event.currentTarget) onBackground();
    },
    onDblClick(event) {
      if (event.target === event.currentTarget)
        viewpoint.zoomBy(1.6, sharesOf(pointAt(event), bounds));
    },
    onWheel(event) {
      // Until the picture has been clicked, the wheel scrolls the page.
      if (!event.ctrlKey && !event.metaKey && !event.currentTarget.matches(":focus-within")) return;
      event.preventDefault();
      const notches = Math.max(-1, Math.min(1, event.deltaY / (event.ctrlKey ? 25 : 100)));
      viewpoint.zoomBy(1.2 ** -notches, sharesOf(pointAt(event), bounds));
    },
    onKeyDown(event) {
      const arrow = arrows[event.key];
      if (!arrow) return;
      event.preventDefault();
      move(arrow[0] * 60, arrow[1] * 60);
    },
    onFocusIn({ target }) {
      if (target instanceof Element && target.matches(":focus-visible")) reveal(target);
    },
  };

  return (
    <div ref={frame} class="viewport" role="group" aria-label={label} tabIndex={0} {...handlers}>
      <div class="diagram" style={{ transform: `translate(${x}px, ${y}px) scale(${scale})` }}>
        {children}
      </div>
      <canvas
        ref={canvas}
        width={size.width * density}
        height={size.height * density}
        aria-hidden="true"
      />
    </div>
  );
}
