/** A topology as boxes and links, which dagre lays out from left to right. */
import { Graph, layout } from "@dagrejs/dagre";
import type { EdgeLabel, GraphLabel, NodeLabel } from "@dagrejs/dagre";
import type { Edge, EdgeKind, Part, PartId, Playback, Topology } from "../api/types";
import { counted } from "../design/format";
import { boxOf, type Box } from "./boxes";
import { between, Curve, type Point, type Rectangle } from "./curve";
import { detours, flowThrough, groupAlike } from "./grouping";

export interface Link {
  id: string;
  from: Box;
  to: Box;
  kind: EdgeKind;
  /** Positions in the topology's edges. Between groups there are several. */
  edges: number[];
  /** Its routing keys, or what kind of way it is. */
  text: string;
  label: Rectangle;
  curve: Curve;
}

export interface Diagram {
  boxes: Box[];
  links: Link[];
  sites: (Rectangle & { name: string })[];
  bounds: Rectangle;
  boxOf: Map<PartId, Box>;
}

export interface Framing {
  /** Only the flow through these parts is shown. */
  focus?: readonly PartId[];
  /** These stay out of groups. */
  apart?: readonly PartId[];
  ungrouped?: boolean;
}

const columns = { producer: 1, exchange: 2, queue: 3, consumer: 4, shovel: 4, federation: 4 };

type Unplaced = Omit<Link, "label" | "curve">;

export function drawUp(topology: Topology, playback?: Playback, framing: Framing = {}): Diagram {
  const focus = framing.focus?.filter((id) => topology.parts.some((part) => part.id === id)) ?? [];
  const flow = focus.length ? flowThrough(focus, topology.edges) : undefined;
  const parts = topology.parts.filter(({ id }) => flow?.has(id) ?? true);
  const shown = new Set(parts.map(({ id }) => id));
  const edges = topology.edges.filter(({ from, to }) => shown.has(from) && shown.has(to));
  const apart = new Set([...(framing.apart ?? []), ...(focus.length === 1 ? focus : [])]);
  const groups = framing.ungrouped ? parts.map((part) => [part]) : groupAlike(parts, edges, apart);

  const instancesOf = (part: Part) =>
    Math.ceil(Math.max(part.count ?? 1, ...(playback?.parts[part.id]?.count ?? [])) - 0.01);
  const boxes = groups
    .flatMap((group) => (group[0] ? [boxOf(group, group[0], instancesOf(group[0]))] : []))
    // dagre breaks a cycle at the edge that leads back to what it met first.
    .sort((a, b) => columns[a.kind] - columns[b.kind]);
  const byPart = new Map(boxes.flatMap((box) => box.parts.map(({ id }) => [id, box] as const)));
  return { ...place(boxes, linksBetween(byPart, topology.edges)), boxOf: byPart };
}

function linksBetween(boxes: Map<PartId, Box>, edges: Edge[]): Unplaced[] {
  const links = new Map<string, Unplaced>();
  for (const [position, edge] of edges.entries()) {
    const [from, to] = [boxes.get(edge.from), boxes.get(edge.to)];
    if (!from || !to) continue;
    const id = JSON.stringify([from.id, to.id, edge.kind]);
    const link = links.get(id) ?? { id, from, to, kind: edge.kind, edges: [], text: "" };
    links.set(id, link).get(id)?.edges.push(position);
  }
  return [...links.values()]
    .map((link) => {
      const keys = [
        ...new Set(link.edges.flatMap((i) => edges[i]?.keys.map(({ key }) => key) ?? [])),
      ];
      // Through the default exchange, the key only repeats the queue's name.
      const isPlain = link.kind === "publish" && link.to.kind === "queue";
      const text = isPlain
        ? ""
        : keys.length > 2
          ? counted(keys.length, "key")
          : keys.join(", ").replace(/^\d+$/, "key $&");
      return { ...link, text: detours[link.kind] ?? text };
    })
    .sort((a, b) => Number(a.kind in detours) - Number(b.kind in detours));
}

type Dagre = Graph<GraphLabel, NodeLabel, EdgeLabel>;

function graphOf(boxes: Box[], links: Unplaced[], sites: string[]): Dagre {
  const graph: Dagre = new Graph({ multigraph: true, compound: sites.length > 0 });
  graph.setGraph({ rankdir: "LR", nodesep: 26, edgesep: 12, ranksep: 44 });
  for (const { id, width, height, first } of boxes) {
    graph.setNode(id, { width, height });
    if (first.site === undefined) continue;
    const site = `site ${sites.indexOf(first.site)}`;
    graph.setNode(site, { width: 0, height: 0 }).setParent(id, site);
  }
  for (const { id, from, to, kind, text } of links) {
    const width = Math.max(44, Math.min(116, text.length * 6.4 + 4));
    const label = { width, height: 40, labelpos: "c", weight: kind in detours ? 1 : 4 } as const;
    graph.setEdge(from.id, to.id, label, id);
  }
  // Unseen edges keep a part that nothing leads to in the column of its kind.
  const targets = new Set(links.map(({ to }) => to));
  const sources = boxes.filter((box) => !targets.has(box));
  if (sources.some(({ kind }) => kind !== sources[0]?.kind) && sites.length === 0) {
    const used = [...new Set(boxes.map(({ kind }) => columns[kind]))];
    graph.setNode("start", { width: 0, height: 0 });
    for (const { id, kind } of sources) {
      graph.setEdge("start", id, { minlen: used.indexOf(columns[kind]) + 1, weight: 1 });
    }
  }
  return graph;
}

/** dagre has no preference between a layout and its mirror image. The scenario's own order has. */
function isUpsideDown(graph: Dagre, boxes: Box[]): boolean {
  const places = boxes.map(({ id }) => graph.node(id));
  const votes = places.flatMap((a, i) =>
    places.slice(i + 1).map((b) => (a.x === b.x ? Math.sign((b.y ?? 0) - (a.y ?? 0)) : 0)),
  );
  return votes.reduce((a, b) => a + b, 0) < 0;
}

function turnOver(graph: Dagre) {
  const edges = graph.edges().map((edge) => graph.edge(edge));
  const nodes = graph.nodes().map((id) => graph.node(id));
  for (const placed of [...nodes, ...edges, ...edges.flatMap(({ points = [] }) => points)])
    placed.y = -(placed.y ?? 0);
}

function cornered({ x = 0, y = 0, width = 0, height = 0 }: Partial<Rectangle>): Rectangle {
  return { x: Math.round(x - width / 2), y: Math.round(y - height / 2), width, height };
}

function place(boxes: Box[], unplaced: Unplaced[]): Omit<Diagram, "boxOf"> {
  const names = [...new Set(boxes.flatMap(({ first }) => first.site ?? []))];
  const graph = graphOf(boxes, unplaced, names);
  if (boxes.length) layout(graph, { useDynamic: false });
  if (isUpsideDown(graph, boxes)) turnOver(graph);
  // The boxes of a column are as wide as its widest.
  const widths = new Map<number, number>();
  const columnOf = (box: Box) => Math.round(graph.node(box.id).x ?? 0);
  for (const box of boxes)
    widths.set(columnOf(box), Math.max(box.width, widths.get(columnOf(box)) ?? 0));
  for (const box of boxes) {
    Object.assign(box, cornered({ ...graph.node(box.id), width: widths.get(columnOf(box)) }));
  }
  const links = unplaced.map((link) => {
    const edge = graph.edge(link.from.id, link.to.id, link.id);
    return {
      ...link,
      ...(link.from === link.to ? loop(link.from, edge) : route(link, edge, widths, unplaced)),
    };
  });
  const sites = names.map((name) => ({
    name,
    ...enclosing(
      boxes.filter(({ first }) => first.site === name),
      16,
      34,
    ),
  }));
  const bounds = enclosing([...boxes, ...sites, ...links.map(({ label }) => label)], 0, 10);
  return { boxes, links, sites, bounds };
}

/** A link runs level past the columns that it skips, and through its label. */
function route(link: Unplaced, edge: EdgeLabel, widths: Map<number, number>, all: Unplaced[]) {
  const { from, to } = link;
  const way = to.x > from.x ? 1 : -1;
  const bends = edge.points?.slice(1, -1) ?? [];
  const port = (box: Box, side: number, towards?: Point): Point => {
    const middle = box.y + box.height / 2;
    // A way back keeps clear of the main flow, which enters and leaves in the middle.
    const offset = way > 0 ? 0 : ((towards?.y ?? middle) < middle ? -1 : 1) * (box.height / 2 - 14);
    return { x: side > 0 ? box.x + box.width : box.x, y: middle + offset };
  };
  const [start, end] = [port(from, way, bends[0]), port(to, -way, bends.at(-1))];
  const level = ({ x, y }: Point, width: number) =>
    [-way, way].map((side) => ({ x: x + (side * width) / 2, y }));
  const { x = 0, y = 0, width = 0 } = edge;
  const result = (middle: Point, points: Point[]) => ({
    curve: Curve.through([start, ...points, end]),
    label: cornered({ ...edge, ...middle }),
  });
  const others = all.filter((other) => other !== link);
  const hasTwin = others.some((other) =>
    [other.from, other.to].every((box) => box === from || box === to),
  );
  if (bends.length === 1 && way > 0 && !hasTwin) {
    // Between neighbours, the label goes to an end that the link has to itself.
    const isAlone = (side: "from" | "to") => others.every((other) => other[side] !== link[side]);
    if (Math.abs(start.y - end.y) < 2) return result(between(start, end, 0.5), []);
    const middle = isAlone("to")
      ? { x: end.x - width / 2 - 4, y: end.y }
      : { x: start.x + width / 2 + 2, y: start.y };
    if (isAlone("to") || isAlone("from")) return result(middle, level(middle, width * 0.5));
  }
  const points = bends.flatMap((bend) => {
    const room = widths.get(Math.round(bend.x)) ?? (bend.x === x ? width * 0.5 : undefined);
    return room === undefined ? [] : level(bend, room);
  });
  return result({ x, y }, points);
}

function loop(box: Box, label: EdgeLabel) {
  const [x, y] = [box.x + box.width / 2, box.y + box.height];
  const curve = new Curve([
    [
      { x: x + 44, y },
      { x: x + 56, y: y + 40 },
      { x: x - 56, y: y + 40 },
      { x: x - 44, y },
    ],
  ]);
  return { curve, label: cornered({ ...label, x, y: y + 30 }) };
}

function enclosing(rectangles: Rectangle[], margin: number, top: number): Rectangle {
  if (rectangles.length === 0) return { x: 0, y: 0, width: 1, height: 1 };
  const x = Math.min(...rectangles.map((each) => each.x)) - margin;
  const y = Math.min(...rectangles.map((each) => each.y)) - top;
  const right = Math.max(...rectangles.map((each) => each.x + each.width)) + margin;
  const bottom = Math.max(...rectangles.map((each) => each.y + each.height)) + Math.max(margin, 10);
  return { x, y, width: right - x, height: bottom - y };
}
