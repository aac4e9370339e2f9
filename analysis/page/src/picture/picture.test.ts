import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import type { Edge, Messages, Part, PartKind, Playback, Stop, Topology } from "../api/types";
import type { Box } from "./boxes";
import { Clock } from "./clock";
import { drawUp, type Diagram } from "./diagram";
import { dotUnit, flowDots } from "./flows";
import { heldBack, homeAt, marksAt } from "./frames";
import { Readings, scaleOf } from "./readings";
import { Singles } from "./singles";
import { speedsAround } from "./speeds";
import { MessageWindows } from "./windows";

/** Each way is "producers.web > queues.work". */
function topologyOf(ways: string[], kinds: Record<string, Edge["kind"]> = {}): Topology {
  const edges = ways.map((way): Edge => {
    const [from = "", to = ""] = way.split(" > ");
    return { from, to, kind: kinds[way] ?? "publish", keys: [] };
  });
  const parts = [...new Set(edges.flatMap(({ from, to }) => [from, to]))].map((id): Part => {
    const [section = "", name = ""] = id.split(".");
    return {
      id,
      name,
      kind: section.slice(0, -1) as PartKind,
      vhost: "/",
      settings: [],
      knobs: [],
    };
  });
  return { parts, edges, nodes: [], knobs: [], duration_s: 100, warmup_s: 0 };
}

function playbackOf(topology: Topology, edges: number[][]): Playback {
  const totals = { offered: [], throughput: [], backlog: [], p50_ms: [], p99_ms: [] };
  return {
    name: "run",
    topology,
    frame_s: 50,
    frames: 2,
    until_s: 100,
    edges,
    parts: {},
    totals,
    homes: {},
    marks: [],
  };
}

function box(diagram: Diagram, id: string): Box {
  return diagram.boxOf.get(id) ?? assert.fail(`${id} has no box`);
}

const titles = (diagram: Diagram) =>
  diagram.boxes.map(({ title, parts }) => `${title} ${parts.length}`);

const fanOut = (name: (i: number) => string) =>
  topologyOf([
    "producers.web > exchanges.events",
    ...Array.from({ length: 500 }, (_, i) => [
      `exchanges.events > queues.${name(i)}`,
      `queues.${name(i)} > consumers.${name(i)}`,
    ]).flat(),
  ]);

async function until(holds: () => boolean) {
  for (let tries = 0; !holds(); tries++) {
    assert(tries < 6000, `never: ${holds.toString()}`);
    await setTimeout(10);
  }
}

test("what is unacked, but not buffered or worked on, is held back", () => {
  const ways = [
    "queues.own > consumers.a",
    "queues.both > consumers.b",
    "queues.both > consumers.c",
  ];
  const topology = topologyOf(ways, Object.fromEntries(ways.map((way) => [way, "consume"])));
  const playback = playbackOf(topology, []);
  playback.parts = {
    "queues.own": { unacked: [16, 3.2] },
    "consumers.a": { busy: [1, 1], buffered: [3, 2] },
    "queues.both": { unacked: [9] },
    "consumers.c": { busy: [4] },
  };
  assert.deepEqual(heldBack(playback, ["consumers.a"]), [12, 0]);
  assert.deepEqual(heldBack(playback, ["consumers.b"]), []);
  assert.deepEqual(heldBack(playback, ["consumers.b", "consumers.c"]), [5, 0]);
});

test("a retry loop is laid out from left to right, and no boxes overlap", () => {
  const ids = ["producers.web", "queues.work", "consumers.worker", "queues.wait"];
  const back = "queues.wait > queues.work";
  const ways = [back, ...ids.slice(1).map((id, i) => `${ids[i] ?? ""} > ${id}`)];
  const diagram = drawUp(topologyOf(ways, { [back]: "dead-letter" }));
  const boxes = ids.map((id) => box(diagram, id));
  for (const [i, { x }] of boxes.slice(1).entries())
    assert(x > (boxes[i]?.x ?? x) + (boxes[i]?.width ?? 0));
});

test("500 queues that are alike share a box, whatever their names", () => {
  assert.deepEqual(titles(drawUp(fanOut((i) => `tenant-${i}`))), [
    "web 1",
    "events 1",
    "tenant-* 500",
    "tenant-* 500",
  ]);
  const inLetters = (i: number) =>
    String(i).replace(/\d/g, (digit) => "abcdefghij".charAt(Number(digit)));
  assert.deepEqual(titles(drawUp(fanOut(inLetters))).slice(2), [
    "500 queues 500",
    "500 consumers 500",
  ]);
});

test("a selected queue leaves its group with its consumer, and a focus leaves only its flow", () => {
  const topology = fanOut((i) => `q${i}`);
  const apart = drawUp(topology, undefined, { apart: ["queues.q7"] });
  assert.deepEqual(titles(apart).slice(2), ["q* 499", "q7 1", "q* 499", "q7 1"]);
  const focused = drawUp(topology, undefined, { focus: ["queues.q7"] });
  assert.deepEqual(titles(focused), ["web 1", "events 1", "q7 1", "q7 1"]);
});

test("a focus is not widened by a retry loop that all queues share", () => {
  const deadLetters = [
    "queues.a > queues.wait",
    "queues.b > queues.wait",
    "queues.wait > exchanges.events",
  ];
  const ways = [
    "producers.web > exchanges.events",
    "exchanges.events > queues.a",
    "exchanges.events > queues.b",
  ];
  const topology = topologyOf(
    [...ways, ...deadLetters],
    Object.fromEntries(deadLetters.map((way) => [way, "dead-letter"])),
  );
  const flowOf = (id: string) =>
    drawUp(topology, undefined, { focus: [id] }).boxes.map(({ title }) => title);
  assert.deepEqual(flowOf("queues.a"), ["web", "events", "a", "wait"]);
  assert.deepEqual(flowOf("queues.wait"), ["web", "events", "a", "b", "wait"]);
});

test("dots leave at the links' relative rates, and stop when the flow does", () => {
  const topology = topologyOf(["producers.web > queues.a", "producers.web > queues.b"]);
  const diagram = drawUp(topology);
  const readings = new Readings(playbackOf(topology, [[600, 600], [200]]), diagram);
  const scale = scaleOf([readings]);
  const dotsAt = flowDots(readings, scale, 1);
  const perSecond = (id: string, from: number) => {
    const times = Array.from({ length: 1000 }, (_, i) => from + i * 0.03);
    const dots = times.flatMap(dotsAt).filter(({ link }) => link?.to.id === id);
    const link = diagram.links.find(({ to }) => to.id === id);
    return (dots.length / times.length / (link?.curve.length ?? 0)) * 110 * dotUnit(scale, 1);
  };
  assert(Math.abs(perSecond("queues.a", 10) - 600) < 12);
  assert(Math.abs(perSecond("queues.b", 10) - 200) < 4);
  assert.equal(perSecond("queues.b", 60), 0);
});

test("no dot waits on a link while its flow is interrupted", () => {
  const topology = topologyOf(["producers.web > queues.a"]);
  const playback = { ...playbackOf(topology, [[1, 0, 1]]), frame_s: 10.5, frames: 3 };
  const readings = new Readings(playback, drawUp(topology));
  assert.deepEqual(flowDots(readings, scaleOf([readings]), 1)(18), []);
});

test("single messages wait where and as long as their tracks say", () => {
  const parts = ["producers.web", "queues.work", "consumers.slow"];
  const diagram = drawUp(
    topologyOf(["producers.web > queues.work", "queues.work > consumers.slow"]),
  );
  const stops = (i: number): Stop[] => [
    [i, "sent", 0, 0],
    [i, "ready", 1, 0],
    [10, "sent", 1, 0],
    [10, "buffered", 2, 0],
    [10 + i, "handling", 2, 0],
    [11 + i, "done", 2, 0],
  ];
  const tracks = [0, 1, 2].map((i) => ({ message: `web:0:${i}`, stops: stops(i) }));
  const singles = new Singles(
    { from_s: 0, to_s: 20, parts, tracks, left_out: { "queues.work": 4 } },
    diagram,
    0.1,
  );
  const census = (id: string, time: number) => singles.at(time).census.get(box(diagram, id));
  assert.deepEqual(census("queues.work", 5)?.waiting, [7]);
  assert.deepEqual(census("queues.work", 10.5)?.waiting, [4]);
  assert.deepEqual(census("consumers.slow", 10.5), { waiting: [2], busy: [1], leftOut: 0 });
  assert.deepEqual(
    singles.at(12.5).dots.map(({ message }) => message),
    ["web:0:2"],
  );
  assert.deepEqual(singles.at(15).dots, []);
});

test("the clock is held until the messages at the cursor have come", async () => {
  const asked: number[] = [];
  const messages = (from_s: number): Promise<Messages> => {
    asked.push(from_s);
    return Promise.resolve({ from_s, to_s: from_s + 20, parts: [], tracks: [] });
  };
  const windows = new MessageWindows({ playback: playbackOf(topologyOf([]), []), messages });
  const clock = new Clock();
  clock.end.value = 100;
  const stop = windows.follow(clock, 2);
  const limitBecomes = (limit: number) => until(() => clock.limits.get(windows) === limit);
  clock.seek(30);
  assert.equal(clock.limits.get(windows), 30);
  await limitBecomes(48);
  clock.seek(45);
  await limitBecomes(66);
  stop();
  assert.deepEqual(asked, [30, 48]);
  assert.equal(clock.limits.size, 0);
});

test("a failure to fetch the next messages is shown when the cursor gets there", async () => {
  let hasFailed = false;
  const messages = (from_s: number): Promise<Messages> => {
    hasFailed = from_s > 0;
    return hasFailed
      ? Promise.reject(new Error("gone"))
      : Promise.resolve({ from_s, to_s: 8, parts: [], tracks: [] });
  };
  const windows = new MessageWindows({ playback: playbackOf(topologyOf([]), []), messages });
  const clock = new Clock();
  clock.end.value = 100;
  const stop = windows.follow(clock, 2);
  await until(() => hasFailed);
  assert.equal(windows.state.value.kind, "ready");
  clock.seek(6);
  assert.deepEqual(windows.state.value, { kind: "failed", error: "gone" });
  stop();
});

test("marks and leaders hold from their moment on", () => {
  const playback = playbackOf(topologyOf([]), []);
  playback.homes = {
    q: [
      [0, "nodes.a"],
      [40, null],
      [41, "nodes.b"],
    ],
  };
  assert.deepEqual(
    [39, 40, 41].map((time) => homeAt(playback, "q", time)),
    ["nodes.a", null, "nodes.b"],
  );
  const marks = [
    { at_s: 40, until_s: 70, kind: "down" as const, label: "crash", parts: [] },
    { at_s: 41, until_s: null, kind: "election" as const, label: "b leads", parts: [] },
  ];
  assert.deepEqual(
    [39, 42, 45, 70].map((time) => marksAt(marks, time, 3).length),
    [0, 2, 1, 0],
  );
});

test("speeds go in steps of 1, 2 and 5, and include real time", () => {
  assert.deepEqual(speedsAround(1, 1), [0.1, 0.2, 0.5, 1, 2, 5, 10]);
  assert(speedsAround(500, 2000).includes(1));
});
