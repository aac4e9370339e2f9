export interface Point {
  x: number;
  y: number;
}

export interface Rectangle extends Point {
  width: number;
  height: number;
}

export const distance = (a: Point, b: Point) => Math.hypot(b.x - a.x, b.y - a.y);

export function between(a: Point, b: Point, share: number): Point {
  return { x: a.x + (b.x - a.x) * share, y: a.y + (b.y - a.y) * share };
}

export function centreOf({ x, y, width, height }: Rectangle): Point {
  return { x: x + width / 2, y: y + height / 2 };
}

export function contains({ x, y, width, height }: Rectangle, point: Point): boolean {
  return point.x > x && point.x < x + width && point.y > y && point.y < y + height;
}

/** The last position whose value is at most `value`, in ascending `values`; 0 if there is none. */
export function positionOf(values: ArrayLike<number>, value: number): number {
  let [low, high] = [0, values.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if ((values[middle] ?? 0) <= value) low = middle;
    else high = middle - 1;
  }
  return low;
}

type Bezier = [Point, Point, Point, Point];

const SAMPLES = 12;

function along([a, b, c, d]: Bezier, share: number): Point {
  const [ab, bc, cd] = [between(a, b, share), between(b, c, share), between(c, d, share)];
  return between(between(ab, bc, share), between(bc, cd, share), share);
}

/** A smooth line, for SVG to draw and for messages to move along. */
export class Curve {
  readonly path: string;
  readonly length: number;
  private readonly points: Point[];
  private readonly distances: number[] = [];

  constructor(pieces: Bezier[]) {
    const text = (point: Point) => `${point.x.toFixed(1)} ${point.y.toFixed(1)}`;
    this.path = pieces
      .map(([start, ...rest], i) => `${i ? "" : `M${text(start)}`}C${rest.map(text).join(" ")}`)
      .join("");
    this.points = pieces.flatMap((piece) =>
      Array.from({ length: SAMPLES + 1 }, (_, i) => along(piece, i / SAMPLES)),
    );
    let length = 0;
    for (const [i, point] of this.points.entries()) {
      length += distance(this.points[i - 1] ?? point, point);
      this.distances.push(length);
    }
    this.length = length;
  }

  /** It is level at each of the points. */
  static through(points: Point[]): Curve {
    return new Curve(
      points.slice(1).map((end, i): Bezier => {
        const start = points[i] ?? end;
        const x = (start.x + end.x) / 2;
        return [start, { x, y: start.y }, { x, y: end.y }, end];
      }),
    );
  }

  at(travelled: number): Point {
    const i = positionOf(this.distances, travelled);
    const [from = 0, to = from] = this.distances.slice(i, i + 2);
    const [start = { x: 0, y: 0 }, end = start] = this.points.slice(i, i + 2);
    return between(start, end, to > from ? Math.max(0, travelled - from) / (to - from) : 0);
  }
}
