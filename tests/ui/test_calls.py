"""What the page asks of `brokersim ui`: opening, checking, running and routing."""

import json
import shutil
from pathlib import Path

import pytest

SCENARIOS = Path(__file__).parents[2] / "scenarios"
SHOP = """\
duration: 10s
replications: 3
exchanges:
  events: {type: topic, arguments: {alternate-exchange: rest}}
  rest: {type: fanout}
queues: {orders: {}, leftovers: {}}
bindings:
  - {source: events, destination: orders, routing_key: "order.*"}
  - source: rest
    destination: leftovers
producers:
  web: {exchange: events, routing_key: order.paid, rate: 40/s}
consumers:
  a=b: {queue: orders, count: 2, prefetch: 5, service: {exponential: 30ms}}
variants:
  fair: {dispatch: fair}
"""


def spec(text=SHOP, **more):
    return {"file": "shop.yaml", "text": text, **more}


def test_the_gallery_has_every_worked_scenario_and_the_folders_own(ui, folder):
    (folder / "team").mkdir()
    (folder / "team/shop.yaml").write_text(SHOP)
    (folder / "compose.yaml").write_text("services: {}\n")
    shutil.copy(SCENARIOS / "definitions/shop.json", folder)
    gallery = ui.call("gallery")
    worked = {f"example:{file.relative_to(SCENARIOS)}" for file in SCENARIOS.rglob("*.yaml")}
    assert {example["file"] for example in gallery["examples"]} == worked
    assert all(one["group"] and one["question"] and one["answer"] for one in gallery["examples"])
    assert gallery["start"] is None
    assert gallery["files"] == [
        {"file": "shop.json", "kind": "definitions"},
        {"file": "team/shop.yaml", "kind": "scenario"},
    ]
    assert "queues" in ui.call("schema")["properties"]


def test_an_example_finds_the_files_beside_it(ui):
    opened = ui.call("open", file="example:definitions/mailer-outage.yaml")
    assert (opened["version"], opened["save_as"]) == (None, "mailer-outage.yaml")
    checked = ui.call("check", run={"file": opened["file"], "text": opened["text"]})
    emails = next(part for part in checked["topology"]["parts"] if part["id"] == "queues.emails")
    assert "yaml" not in emails
    assert "dead-letter-missing" in [warning["code"] for warning in checked["warnings"]]


def test_definitions_and_captures_open_as_scenarios(start, folder):
    shutil.copy(SCENARIOS / "definitions/shop.json", folder)
    (folder / "shop.yaml").write_text("taken")
    shutil.copytree(SCENARIOS / "captured/shop", folder / "seen")
    ui = start("shop.json", "--no-open")
    assert ui.call("gallery")["start"] == "shop.json"
    for file, kind, name in [
        ("shop.json", "definitions", "shop-2"),
        ("seen", "capture", "seen/starter"),
    ]:
        opened = ui.call("open", file=file)
        assert (opened["kind"], opened["file"], opened["version"]) == (kind, f"{name}.yaml", None)
        assert "made up" in opened["notes"][0]
        assert ui.call("check", run={"file": opened["file"], "text": opened["text"]})["topology"]
    (folder / "seen/scenario.yaml").write_text(SHOP)
    assert ui.call("open", file="seen")["text"] == SHOP


def test_a_result_folder_opens_with_or_without_its_answer_and_playback(start, folder, brokersim):
    (folder / "shop.yaml").write_text(SHOP)
    brokersim("compare", "shop.yaml", "--vary", "load=1,2", "-o", "out")
    ui = start("out", "--no-open")
    assert ui.call("gallery")["start"] == "."
    new = ui.call("open", file=".")
    stored = json.loads((folder / "out/summary.json").read_text())
    assert new["results"]["summary"] == stored
    assert [playback["name"] for playback in new["playbacks"]] == ["load=1", "load=2"]
    assert new["playbacks"][0]["messages"]["tracks"]
    assert len(new["results"]["series"][1]["series"]["total.throughput"]["value"]) > 50
    assert (new["version"], new["save_as"]) == (None, "edited.yaml")

    (folder / "out/playback.json").unlink()
    del stored["answer"]
    (folder / "out/summary.json").write_text(json.dumps(stored))
    old = ui.call("open", file=".")
    assert "playbacks" not in old
    assert old["results"] == new["results"]

    (folder / "out/summary.json").write_text("{")
    assert "not valid JSON" in ui.fail("open", file=".")["message"]


def test_only_a_folder_with_plots_gets_a_playback_and_never_over_a_users_file(folder, brokersim):
    (folder / "shop.yaml").write_text(SHOP)
    brokersim("run", "shop.yaml", "-o", "out")
    assert json.loads((folder / "out/playback.json").read_text())["format"] == 1
    brokersim("run", "shop.yaml", "-o", "out", "--no-plots")
    assert not (folder / "out/playback.json").exists()
    (folder / "out/playback.json").write_text("mine")
    assert "playback.json" in brokersim("run", "shop.yaml", "-o", "out", status=2)


def test_a_check_gives_the_topology_with_its_places_in_the_text(ui):
    checked = ui.call("check", run=spec(variant="fair", set={"load": "2"}))
    assert checked["mistakes"] == []
    assert checked["variants"] == [{"name": "fair", "set": {"dispatch": "fair"}}]
    topology = checked["topology"]
    parts = {part["id"]: part for part in topology["parts"]}
    assert parts["consumers.a=b"]["yaml"] == ["consumers", "a=b"]
    assert parts["consumers.a=b"]["prefetch"] == 1
    assert parts["consumers.a=b"]["knobs"][-1]["with"] == {"dispatch": "prefetch"}
    assert ["Rate", "80/s"] in parts["producers.web"]["settings"]
    assert parts["producers.web"]["knobs"][-1]["value"] == 40
    assert topology["dispatch"] == "fair"
    assert [
        (edge["from"], edge["kind"], edge["to"], edge["keys"]) for edge in topology["edges"]
    ] == [
        ("producers.web", "publish", "exchanges.events", [{"key": "order.paid"}]),
        (
            "exchanges.events",
            "binding",
            "queues.orders",
            [{"key": "order.*", "yaml": ["bindings", 0]}],
        ),
        ("exchanges.rest", "binding", "queues.leftovers", [{"key": "", "yaml": ["bindings", 1]}]),
        ("exchanges.events", "alternate", "exchanges.rest", []),
        ("queues.orders", "consume", "consumers.a=b", []),
    ]


def test_mistakes_are_at_their_lines_and_columns(ui):
    checked = ui.call("check", run=spec(SHOP.replace("prefetch: 5", "prefech: 5")))
    [mistake] = checked["mistakes"]
    assert (mistake["line"], mistake["column"]) == (14, 34)
    assert "prefetch" in mistake["remedy"]
    assert "source" not in mistake
    assert checked["topology"] is None

    in_variant = ui.call("check", run=spec(SHOP.replace("dispatch: fair", "dispatch: fare")))
    assert [mistake["line"] for mistake in in_variant["mistakes"]] == [16]
    assert in_variant["topology"]
    assert ui.call("check", run=spec("a: [\n"))["mistakes"]
    assert ui.fail("run", runs=[spec("")])["kind"] == "input"


def test_runs_give_the_figures_of_compare_also_when_the_baseline_is_kept(ui, folder, brokersim):
    (folder / "shop.yaml").write_text(SHOP)
    expected = json.loads(brokersim("compare", "shop.yaml", "--vary", "load=1,1.5", "--json"))
    runs = [spec(name=f"load={load}", set={"load": load}) for load in ("1", "1.5")]
    ui.call("run", runs=runs[:1])
    for _ in range(2):
        results = ui.call("run", runs=runs)
        assert results["summary"] == expected
    series = results["series"][1]
    assert len(series["series"]["total.throughput"]["ci95"]) == len(series["times_s"])
    assert "total.latency_ms.p99" in [headline["metric"] for headline in results["headlines"]]


def test_a_kept_run_is_made_again_when_a_file_that_it_names_changes(ui, folder):
    text = "duration: 9s\nqueues: {q: {}}\nproducers: {p: {routing_key: q, trace: calls.csv}}\n"
    for count in (2, 3):
        (folder / "calls.csv").write_text("time_ms\n" + "".join(f"{i}\n" for i in range(count)))
        [run] = ui.call("run", runs=[spec(text)])["summary"]["runs"]
        assert run["metrics"]["total.generated"]["value"] == count


def test_faults_are_added_to_the_scenarios_own(ui):
    text = SHOP + "timeline: [{at: 2s, purge: queues.orders}]\n"
    run = spec(
        text, set={"consumers.a=b.count": "3"}, faults=["{at: 4s, crash: consumers.a=b, for: 1s}"]
    )
    marks = ui.call("playback", run=run)["marks"]
    assert [(mark["at_s"], mark["until_s"], mark["kind"], mark["parts"]) for mark in marks] == [
        (2, None, "change", ["queues.orders"]),
        (4, 5, "down", ["consumers.a=b"]),
    ]


def test_a_route_has_its_edges_and_reasons(ui, folder, brokersim):
    (folder / "shop.yaml").write_text(SHOP)
    route = ui.call("route", run=spec(), question={"exchange": "events", "key": "user.new"})
    assert route["text"] == brokersim(
        "route", "shop.yaml", "--exchange", "events", "--key", "user.new"
    )
    assert [(edge["from"], edge["kind"], edge["to"]) for edge in route["edges"]] == [
        ("exchanges.events", "alternate", "exchanges.rest"),
        ("exchanges.rest", "binding", "queues.leftovers"),
    ]
    assert route["dead_ends"][0]["part"] == "exchanges.events"
    assert '"order.*"' in route["dead_ends"][0]["reason"]
    assert (route["queues"], route["verdict"]) == (["queues.leftovers"], "It reaches 1 queue.")
    direct = ui.call("route", run=spec(), question={"exchange": "", "key": "orders"})
    assert [(edge["from"], edge["to"]) for edge in direct["edges"]] == [(None, "queues.orders")]


@pytest.mark.parametrize("name", ["comparison", "sweep"])
def test_a_folder_of_the_first_release_opens_whole(start, folder, name):
    shutil.copytree(SCENARIOS.parent / "tests/promises/c536d9f" / name, folder / name)
    shown = start(name, "--no-open").call("open", file=".")["results"]["summary"]
    stored = json.loads((folder / name / "summary.json").read_text())
    assert [run["metrics"] for run in shown["runs"]] == [run["metrics"] for run in stored["runs"]]
