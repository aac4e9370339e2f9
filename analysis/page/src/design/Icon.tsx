const ring = (x: number, y: number, r: number) =>
  `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

/** Strokes on a grid of 16 by 16. */
const paths = {
  producer: "M14 2 9.8 14 7 9 2 6.2zM14 2 7 9",
  exchange:
    "M1.5 8H6c3 0 2-4.5 5-4.5h3M6 8c3 0 2 4.5 5 4.5h3M12.5 2 14 3.5 12.5 5m0 6 1.5 1.5-1.5 1.5",
  queue: "M1.5 4.5h13v7h-13M11.5 4.5v7m-3-7v7m-3-7v7",
  consumer:
    "M4 4h8v8H4zM6.5 1.5V4m3-2.5V4m-3 8v2.5m3-2.5v2.5M1.5 6.5H4m-2.5 3H4m8-3h2.5M12 9.5h2.5",
  relay: "M2 5.5h11.5L11 3m3 7.5H2.5L5 13",
  node: "M2 3h12v4H2zM2 9h12v4H2zM4.5 5h.01M4.5 11h.01",
  message: "M2 3.5h12v9H2zM2 4l6 4.5L14 4",
  play: "M5 3v10l8-5z",
  pause: "M5.5 3v10m5-10v10",
  restart: "M4 3v10M13 3v10L6 8z",
  search: `${ring(7, 7, 4.5)}M10.5 10.5 14 14`,
  plus: "M8 3v10M3 8h10",
  minus: "M3 8h10",
  fit: "M2 6V2h4m4 0h4v4m0 4v4h-4m-4 0H2v-4",
  focus: `${ring(8, 8, 4.5)}M8 1v3m0 8v3M1 8h3m8 0h3`,
  close: "m4 4 8 8m0-8-8 8",
  check: "m3 8.5 3.5 3.5L13 4.5",
  right: "m6 3.5 4.5 4.5L6 12.5",
  left: "M10 3.5 5.5 8l4.5 4.5",
  down: "m3.5 6 4.5 4.5L12.5 6",
  info: `${ring(8, 8, 6.25)}M8 7.5V11m0-6h.01`,
  warning: "M8 2 1.5 13.5h13zM8 6.5v3m0 2h.01",
  error: `${ring(8, 8, 6.25)}M8 4.75v3.75M8 11h.01`,
  fault: "M9 1.5 3.5 9H8l-1 5.5L12.5 7H8z",
  leader: "M2.5 12.5h11l1-8L11 7.5 8 3 5 7.5l-3.5-3z",
  clock: `${ring(8, 8, 6.25)}M8 4.5V8l2.5 1.5`,
  sun: `${ring(8, 8, 2.75)}M8 1v1.5m0 11V15M1 8h1.5m11 0H15M3 3l1 1m8 8 1 1m0-10-1 1m-8 8-1 1`,
  moon: "M13.5 9.5A6 6 0 0 1 6.5 2.5a6 6 0 1 0 7 7z",
  keyboard: "M1.5 4h13v8h-13zM4.5 6.75h.01m2.3 0h.01m2.3 0h.01m2.3 0h.01M5.5 9.5h5",
  sliders: `M2 4.5h6m4 0h2M2 11.5h2m4 0h6${ring(10, 4.5, 1.75)}${ring(6, 11.5, 1.75)}`,
  edit: "m2.5 13.5.75-3.25L11 2.5 13.5 5l-7.75 7.75z",
  chart: "M2 2v12h12M4.5 10.5 7.5 7l2 2L13.5 4",
  columns: "M2 3h12v10H2zM8 3v10",
  layers: "m8 2 6 3.25-6 3.25-6-3.25zM2 8.25l6 3.25 6-3.25M2 11l6 3.25L14 11",
  file: "M3.5 1.5H9L12.5 5v9.5h-9zM9 1.5V5h3.5",
  save: "M8 2v8M4.5 7 8 10.5 11.5 7M2.5 13.5h11",
  undo: "M5.5 3 2.5 6l3 3M2.5 6H10a3.5 3.5 0 0 1 0 7H7",
  redo: "m10.5 3 3 3-3 3m3-3H6a3.5 3.5 0 0 0 0 7h3",
  trash: "M2.5 4h11M6 4V2h4v2M4 4l.5 10h7L12 4",
};

export type IconName = keyof typeof paths;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={paths[name]} />
    </svg>
  );
}
