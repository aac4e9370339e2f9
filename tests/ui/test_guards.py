"""`brokersim ui` keeps to its folder, outlives any scenario, and saves safely."""

import os
import shutil
import time
from pathlib import Path

import pytest

SMALL = "duration: 1s\nqueues: {q: {}}\nproducers: {p: {routing_key: q, rate: 5/s}}\n"
ENDLESS = {
    "file": "x.yaml",
    "text": """{duration: 300d, queues: {q: {}}, producers: {p: {routing_key: q, rate: 1000/s}},
               consumers: {c: {queue: q}}}""",
}


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except OSError:
        return True


def test_it_serves_the_page_to_its_own_host_and_origin_alone(ui):
    assert ui.url == f"http://127.0.0.1:{ui.port}/"
    assert ui.request("GET", "/") == (200, "the page")
    assert ui.request("GET", "/", Host=f"example.invalid:{ui.port}")[0] == 403
    assert ui.request("POST", "/ui/gallery", "{}", Origin="http://example.invalid")[0] == 403
    assert ui.request("POST", "/ui/cancel", "{}", Origin=ui.url.rstrip("/"))[0] == 200


@pytest.mark.parametrize(
    "body", ["", "[1]", '{"job": 1}', '{"runs": 7}', '{"runs": [{}]}', "[" * 100_000]
)
def test_a_malformed_call_is_refused(ui, body):
    status, text = ui.request("POST", "/ui/run", body)
    assert status != 500
    assert status == 400 or '"refused"' in text or "progress" in text
    assert ui.call("check", run={"file": "x.yaml", "text": SMALL})["mistakes"] == []


def test_the_browser_is_opened_unless_it_is_told_not_to(start, tmp_path):
    opener = tmp_path / "xdg-open"
    opener.write_text(f'#!/bin/sh\necho "$1" >> {tmp_path}/opened\n')
    opener.chmod(0o755)
    path = f"{tmp_path}:{os.environ['PATH']}"
    start("--no-open", PATH=path).call("schema")
    ui = start(PATH=path)
    wait_until(lambda: (tmp_path / "opened").exists() and (tmp_path / "opened").read_text())
    assert (tmp_path / "opened").read_text() == ui.url + "\n"


def test_a_missing_file_or_a_port_in_use_is_explained(ui, brokersim, tmp_path, monkeypatch):
    monkeypatch.setenv("BROKERSIM_PAGE", str(tmp_path / "page"))
    assert "gone.yaml: cannot open it" in brokersim("ui", "gone.yaml", "--no-open", status=2)
    assert str(ui.port) in brokersim("ui", "--port", str(ui.port), "--no-open", status=3)


def test_nothing_outside_the_folder_is_read_or_written(ui, folder, tmp_path):
    outside = tmp_path / "mine-too"
    outside.mkdir()
    (outside / "secret.yaml").write_text("hunter2: 1\n")
    (folder / "link.yaml").symlink_to(outside / "secret.yaml")
    (folder / "door").symlink_to(outside)
    (folder / "manifests").mkdir()
    (folder / "manifests/a.yaml").symlink_to(outside / "secret.yaml")
    names = ["../mine-too/secret.yaml", f"{outside}/secret.yaml", "link.yaml", "door/secret.yaml"]
    for name in [*names, "none/../door/secret.yaml", "door", ".."]:
        assert ui.fail("open", file=name)["kind"] == "refused"
        assert ui.fail("save", file=name, text="", version=None)["kind"] == "refused"
    assert ui.fail("open", file="example:../README.md")["kind"] == "refused"
    assert ui.fail("save", file="door/new.yaml", text="", version=None)["kind"] == "refused"
    (folder / "dangling.yaml").symlink_to(outside / "new.yaml")
    assert ui.fail("save", file="dangling.yaml", text="", version=None)["kind"] == "conflict"

    uses = [
        "definitions: {}\n",
        "broker: {{profile: {}}}\n",
        "consumers: {{c: {{queue: q, service: {{samples: {}}}}}}}\n",
    ]
    texts = [SMALL + use.format(name) for use, name in zip(uses, names, strict=False)]
    texts += [SMALL + uses[0].format(name) for name in ("door", "manifests")]
    texts += [SMALL.replace("rate: 5/s", "trace: door/secret.yaml")]
    for text in texts:
        [mistake] = ui.call("check", run={"file": "x.yaml", "text": text})["mistakes"]
        assert "outside the folder" in mistake["cause"], text
    assert ui.call("gallery")["files"] == []
    assert [file.name for file in outside.iterdir()] == ["secret.yaml"]


def test_a_pipe_is_refused_and_not_waited_for(ui, folder):
    os.mkfifo(folder / "pipe.yaml")
    assert "is not a file" in ui.fail("open", file="pipe.yaml")["message"]


def test_a_file_is_saved_whole_and_never_over_a_change(ui, folder):
    file = folder / "shop.yaml"
    file.write_bytes(b"\xef\xbb\xbf# mine\r\n" + SMALL.encode())
    file.chmod(0o640)
    opened = ui.call("open", file="shop.yaml")
    saved = ui.call(
        "save", file="shop.yaml", text=opened["text"] + "# é\n", version=opened["version"]
    )
    assert file.read_bytes() == b"\xef\xbb\xbf# mine\r\n" + (SMALL + "# é\n").encode()
    assert file.stat().st_mode & 0o777 == 0o640

    for version in (opened["version"], None):
        assert ui.fail("save", file="shop.yaml", text="x", version=version)["kind"] == "conflict"
    file.write_text("theirs")
    assert (
        ui.fail("save", file="shop.yaml", text="x", version=saved["version"])["kind"] == "conflict"
    )
    assert file.read_text() == "theirs"

    for name in ("run.sh", ".hidden.yaml", "no/such/folder.yaml"):
        assert ui.fail("save", file=name, text="x", version=None)["kind"] == "refused"
    ui.call("save", file="new.yaml", text=SMALL, version=None)
    assert sorted(entry.name for entry in folder.iterdir()) == ["new.yaml", "shop.yaml"]


def test_a_newer_call_or_a_cancel_ends_a_long_run(ui):
    assert "progress" in ui.ask("run", runs=[ENDLESS])
    [first] = ui.workers()
    assert ui.call("run", runs=[{"file": "x.yaml", "text": SMALL}])["summary"]["answer"]
    assert has_ended(first)

    assert "progress" in ui.ask("playback", job="long", run=ENDLESS)
    assert ui.call("schema")
    assert len(ui.workers()) == 1
    ui.call("cancel", job="long")
    assert ui.workers() == []


@pytest.mark.parametrize("ending", ["terminate", "kill"])
def test_no_worker_outlives_the_server(ui, ending):
    ui.ask("run", runs=[ENDLESS])
    [worker] = ui.workers()
    wait_until(lambda: len(list(Path(f"/proc/{worker}/task").iterdir())) > 2)
    getattr(ui.process, ending)()
    ui.process.wait()
    wait_until(lambda: has_ended(worker))


def test_it_survives_a_scenario_that_runs_away(start):
    ui = start("--no-open", BROKERSIM_MEMORY="200MB")
    loop = """{duration: 1s, limits: {events_per_instant: 1000}, network: {latency: 0},
              queues: {q: {}}, consumers: {c: {queue: q}},
              producers: {p: {routing_key: q, messages: 1, poison: 100%}}}"""
    failure = ui.fail("run", runs=[{"file": "x.yaml", "text": loop}])
    assert (failure["kind"], "in no time" in failure["message"]) == ("limit", True)
    flood = SMALL + "consumers: {c: {queue: q, count: 900000}}\n"
    failure = ui.fail("run", runs=[{"file": "x.yaml", "text": flood}])
    assert (failure["kind"], "200 MB" in failure["message"]) == ("limit", True)
    assert ui.call("run", runs=[{"file": "x.yaml", "text": SMALL}])


def test_a_folder_that_is_deleted_gives_failures_and_no_crash(ui, folder):
    shutil.rmtree(folder)
    assert ui.fail("gallery")["message"]
    assert ui.fail("save", file="x.yaml", text=SMALL, version=None)["kind"] == "refused"


def test_without_a_port_each_takes_one_of_the_usual_few(start):
    first, second = start("--no-open"), start("--no-open")
    assert first.port != second.port
    assert {first.port, second.port} <= set(range(15680, 15700))
