// Asks the simulator's broker where a message would go.

import { useEffect, useState } from "preact/hooks";
import { api } from "../api/client";
import type { PartId } from "../api/types";
import { useRequest } from "../app/useRequest";
import { Input, Select } from "../design/controls";
import { Icon } from "../design/Icon";
import type { Highlight } from "../picture/props";
import type { Valid } from "./document";

interface RouteProbeProps {
  valid: Valid;
  onPath: (path: Highlight | null) => void;
}

export function RouteProbe({ valid: { source, topology }, onPath }: RouteProbeProps) {
  const [chosen, setChosen] = useState<PartId>();
  const [key, setKey] = useState("");
  const [headers, setHeaders] = useState("");
  const exchanges = topology.parts.filter((part) => part.kind === "exchange");
  const isPublishedTo = (id: PartId) =>
    topology.edges.some((edge) => edge.to === id && edge.kind === "publish");
  const exchange =
    chosen === ""
      ? undefined
      : (exchanges.find(({ id }) => id === chosen) ??
        exchanges.find(({ id }) => isPublishedTo(id)) ??
        exchanges[0]);
  const readsHeaders = exchanges.some((part) => part.type === "headers");
  const pairs = readsHeaders ? headers.split(/[\s,]+/).filter((pair) => /.=./.test(pair)) : [];
  const isAsked = key !== "" || pairs.length > 0;

  const answer = useRequest(
    async (signal) =>
      isAsked
        ? api.route(source, { exchange: exchange?.name ?? "", key, headers: pairs }, { signal })
        : undefined,
    [source, exchange?.id, key, pairs.join()],
  );
  const route = answer.value;
  useEffect(() => {
    const edges =
      route?.edges.flatMap(({ from, to }) => (from === null ? [] : [{ from, to }])) ?? [];
    onPath(
      route
        ? { parts: [...(exchange ? [exchange.id] : []), ...route.edges.map(({ to }) => to)], edges }
        : null,
    );
  }, [route]);

  const nameOf = (id: PartId | null) =>
    id === null ? "The default exchange" : id.slice(id.indexOf(".") + 1);
  const example = topology.edges.find(
    (edge) =>
      edge.kind === "publish" &&
      (exchange ? edge.to === exchange.id : edge.to.startsWith("queues.")),
  )?.keys[0]?.key;
  return (
    <section class="panel build-panel" aria-label="Where does a message go?">
      <header class="row">
        <h2>Where does a message go?</h2>
      </header>
      <div class="stack probe">
        <div class="row">
          <Select
            label="Exchange"
            value={exchange?.id ?? ""}
            options={[
              ...exchanges.map(({ id, name }) => ({ value: id, label: name })),
              { value: "", label: "(default)" },
            ]}
            onValue={setChosen}
          />
          <Input
            aria-label="Routing key to try"
            placeholder={example ? `Try ${example}` : "Routing key"}
            value={key}
            onValue={setKey}
          />
        </div>
        {readsHeaders && (
          <Input
            aria-label="Headers to try"
            placeholder="Headers: format=pdf"
            value={headers}
            onValue={setHeaders}
          />
        )}
        <div role="status" aria-label="Route" aria-busy={answer.pending} class="small">
          {answer.error ? (
            <p class="bad">{answer.error.message}</p>
          ) : route ? (
            <>
              <b>{route.verdict}</b>
              <ul>
                {route.dead_ends.map(({ part, reason }) => (
                  <li>
                    <Icon name="close" />
                    <span>
                      {nameOf(part)}: <span class="muted">{reason}</span>
                    </span>
                  </li>
                ))}
                {route.edges.map(({ to, reason }) => (
                  <li class="taken">
                    <Icon name="check" />
                    <span>
                      {nameOf(to)}: <span class="muted">{reason}</span>
                    </span>
                  </li>
                ))}
              </ul>
            </>
          ) : (
            <p class="muted">Type a routing key, and its path lights up.</p>
          )}
        </div>
      </div>
    </section>
  );
}
