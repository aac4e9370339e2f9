import assert from "node:assert/strict";
import { eventually, HOSTILE, journey, shows, type Visit } from "./harness";

async function logIn(visit: Visit, ...words: string[]) {
  const { page } = visit;
  await page.goto(await visit.start("serve", ...words, "--port", "0"));
  await page.getByLabel("User").fill("guest");
  await page.getByLabel("Password").fill("guest");
  await visit.screen("management-login");
  await page.getByRole("button", { name: "Log in" }).click();
}

function helpersOf({ page }: Visit) {
  const dialog = page.getByRole("dialog");
  return {
    dialog,
    panel: page.getByRole("complementary"),
    press: (name: string) =>
      page.getByRole("main").getByRole("button", { name, exact: true }).click(),
    submit: (name: string) => dialog.getByRole("button", { name, exact: true }).click(),
    tab: (name: string) => page.getByRole("navigation").getByRole("link", { name }).click(),
  };
}

journey("management: declare, bind, publish, get, expire and purge", async (visit) => {
  const { page } = visit;
  const { dialog, panel, press, submit, tab } = helpersOf(visit);
  await logIn(visit);
  await shows(page.getByRole("main"), "Nothing is declared here yet");
  await visit.screen("management-empty");
  await press("Pause");

  await press("New exchange");
  await dialog.getByLabel("Name", { exact: true }).fill("orders");
  await dialog.getByText("topic").click();
  await submit("Declare");
  await shows(panel, "topic, durable");

  await tab("Queues");
  await press("New queue");
  await dialog.getByLabel("Name", { exact: true }).fill(HOSTILE);
  await dialog.getByLabel("Arguments").fill("x-message-ttl=1800000");
  await visit.screen("management-declare");
  await submit("Declare");
  await shows(panel, "x-message-ttl");
  await press("Bind");
  await dialog.getByLabel("Routing key").fill("order.*");
  await submit("Bind");
  await shows(panel, `orders → ${HOSTILE} order.*`);

  await tab("Exchanges");
  await page.getByRole("link", { name: "orders" }).click();
  await shows(panel, "topic, durable");
  await press("Publish");
  await dialog.getByLabel("Payload").fill(HOSTILE);
  await dialog.getByLabel("Headers").fill("attempt=3");
  await submit("Publish");
  await shows(dialog, "reached no queue");
  await dialog.getByLabel("Routing key").fill("order.paid");
  await submit("Publish");
  await shows(dialog, "Message 2 was published, and routed.");
  await visit.screen("management-publish");
  await submit("Close");

  await tab("Queues");
  await page.getByRole("link", { name: HOSTILE }).click();
  await shows(panel, /Ready\s+1\s/);
  await press("Get");
  await submit("Get");
  await shows(dialog.getByRole("article"), HOSTILE);
  await shows(dialog.getByRole("article"), '{"attempt":3}');
  await visit.screen("management-get");
  await submit("Close");

  await page.getByLabel("Time to advance by").fill("31min");
  await press("Advance by");
  await shows(panel, /Ready\s+0\s/);
  await shows(page.getByRole("timer"), /^3\d:/);

  await press("Publish");
  await submit("Publish");
  await shows(panel, /Ready\s+1\s/);
  await submit("Close");
  await press("Purge");
  await submit("Purge");
  await shows(panel, /Ready\s+0\s/);

  await page.reload();
  await press("Delete");
  await submit("Delete");
  await shows(page.getByRole("main"), "No queues yet");
  await page.getByRole("button", { name: "Log out" }).click();
  await shows(page.getByRole("main"), "Log in to this broker");
});

journey("management: simulated clients, the clock and a node's crash", async (visit) => {
  const { page } = visit;
  const { dialog, panel, press, submit, tab } = helpersOf(visit);
  visit.write(
    "shop.yaml",
    `duration: 1h
cluster: {nodes: [a, b, c]}
exchanges: {events: {type: topic}}
queues:
  orders: {node: a, arguments: {x-dead-letter-exchange: "", x-dead-letter-routing-key: dead}}
  mail: {type: quorum, node: b}
  dead: {node: c}
bindings:
  - {source: events, destination: orders, routing_key: "order.*"}
  - {source: events, destination: mail, routing_key: "#"}
producers:
  shop: {exchange: events, routing_key: order.paid, rate: 10/s, arrivals: constant, nodes: [b]}
consumers:
  billing: {queue: orders, count: 2, prefetch: 5, service: 250ms, nodes: [b]}
  mailer: {queue: mail, prefetch: 10, service: 20ms, nodes: [c]}
`,
  );
  await logIn(visit, "shop.yaml");
  await press("Pause");
  await press("Advance by");
  await shows(page.locator('[data-part="exchanges.events"]'), /\b(10|9\.\d+|10\.\d)\/s/);
  await shows(page.locator('[data-part="consumers.billing"]'), "10 unacked");
  await visit.screen("management-overview");

  await tab("Connections");
  await shows(page.getByRole("table"), "producers.shop");
  await visit.screen("management-connections");
  await tab("Consumers");
  await eventually(async () => assert.equal(await page.getByRole("row").count(), 4));
  await visit.screen("management-consumers");

  await tab("Overview");
  await press("Add a fault");
  await visit.screen("management-fault");
  await dialog.getByLabel("For how many seconds").fill("90");
  await submit("Do it now");
  await press("Advance by");
  await shows(page.getByRole("group", { name: "Clock and faults" }), "a: down");
  await shows(page.locator('[data-part="queues.orders"]'), "unavailable");
  await page.locator('[data-part="queues.mail"]').click();
  await shows(panel, "Queued messages");
  await visit.screen("management-crash");

  await press("Advance by");
  await tab("Queues");
  await shows(page.getByRole("row", { name: "orders" }), "running");
  await visit.screen("management-queues");
});
