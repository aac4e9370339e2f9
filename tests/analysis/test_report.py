"""report.html of real runs: its text, and how headless Chromium lays it out and plays it."""

import html
import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

import brokersim
from brokersim.report.document import write_report
from brokersim.results.labels import label_of
from brokersim.results.summary import read_summary

PAGE = Path(os.environ["BROKERSIM_BUILD"], "page")
HOSTILE = '<img src=x onerror="document.title=1"></td></script><!--{{7*7}}&amp;'
QUEUES = [f"tenant-with-a-long-name.{number}" for number in range(500)]

# Each report is in a frame, under its own content security policy, so one browser measures all.
PROBE = """<script>onload = () => setTimeout(() => {
  const seen = [...document.querySelectorAll("iframe")].map(({contentDocument: report}) => {
    const all = selector => [...report.querySelectorAll(selector)];
    return {
      title: report.title,
      text: report.body.innerText,
      overflow: report.documentElement.scrollWidth - report.documentElement.clientWidth,
      height: report.documentElement.scrollHeight,
      scripts: all("script").length,
      sources: all("[src], [href]").map(one => (one.src || one.href).slice(0, 14)),
      plots: all("img").filter(image => image.naturalWidth > 0).map(image => image.alt),
      drawn: all("#picture [data-part]").map(part => part.dataset.part),
    };
  });
  document.body.dataset.seen = JSON.stringify(seen);
}, 500)</script>"""


def steady(rate, **settings):
    return {"rate": f"{rate}/s", "arrivals": "constant", **settings}


def text_of(markup):
    return " ".join(html.unescape(re.sub("<[^>]*>", "", markup)).split())


class Report:
    def __init__(self, folder):
        self.html = (folder / "report.html").read_text()
        self.sections = dict(re.findall(r'(?s)<section id="(\w+)">(.*?)</section>', self.html))
        self.answer = text_of(re.search(r'<p id="answer".*?</p>', self.html)[0])

    def rows(self, section):
        rows = re.findall(r"(?s)<tr>(.*?)</tr>", self.sections[section])
        return [
            [html.unescape(cell) for cell in re.findall(r"<t[dh][^>]*>([^<]*)", row)]
            for row in rows
        ]

    def playback(self):
        return json.loads(re.search('id="playback">(.*?)</script>', self.html)[1])


def report_without_plots(folder, page=PAGE):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BROKERSIM_PAGE", str(page))
        write_report(read_summary(folder), [], folder)
    return Report(folder)


def make_older(folder):
    """As it was written before summaries had an answer."""
    summary = json.loads((folder / "summary.json").read_text())
    summary.pop("answer", None)
    (folder / "summary.json").write_text(json.dumps(summary))


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    scenario = {
        "name": HOSTILE,
        "description": f"Is {HOSTILE} enough?",
        "duration": "10s",
        "queues": {HOSTILE: {}},
        "producers": {"web": steady(10, routing_key=HOSTILE, work="50ms")},
        "consumers": {"workers": {"queue": HOSTILE, "prefetch": 1}},
        "variants": {"quick": {}, HOSTILE: {"consumers.workers.speed": 0.24}},
        "expect": ["total.latency_ms.max < 60ms"],
    }
    return brokersim.compare(scenario, replications=2, output=tmp_path_factory.mktemp("hostile"))


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    scenario = {
        "duration": "1s",
        "sample_interval": "100ms",
        "exchanges": {"all": {"type": "fanout"}},
        "queues": {queue: {} for queue in QUEUES},
        "bindings": [{"source": "all", "destination": queue} for queue in QUEUES],
        "producers": {"web": steady(2, exchange="all")},
        "consumers": {f"c{number}": {"queue": queue} for number, queue in enumerate(QUEUES)},
    }
    folder = tmp_path_factory.mktemp("large")
    brokersim.run(scenario, replications=1, output=folder, plots=False)
    return report_without_plots(folder)


def test_the_answer_comes_first_then_the_warnings_then_the_detail(hostile):
    report = Report(hostile.folder)
    assert report.answer == " ".join(hostile.summary["answer"])
    assert report.html.index('id="answer"') < report.html.index("<section")
    assert list(report.sections)[:3] == ["warnings", "comparison", "topology"]
    assert text_of(report.sections["warnings"]).startswith(f"Warnings Queue {HOSTILE}: ")
    assert "Expectations: 1 of 2 hold" in report.html
    assert report.rows("comparison")[1][:2] == ["Throughput", "10/s"]
    assert report.rows("expectations")[1][:2] == ["Latency, highest < 60ms", "quick (50 ms)"]
    assert ["Consumers", "Completed", "Busy", "Latency, p99"] in report.rows("parts")
    assert ["workers", "100", "50%", "50 ms"] in report.rows("parts")
    # Generated, completed, discarded, lost, unroutable, unfinished and duplicates.
    _, quick, slow = report.rows("fates")
    assert quick == ["quick", "100", "100", "0", "0", "0", "0", "0"]
    assert int(slow[2]) + int(slow[6]) == 100
    assert report.playback() == json.loads((hostile.folder / "playback.json").read_text())


def test_in_a_browser_names_stay_text_and_five_hundred_queues_fit(hostile, large, tmp_path):
    frames = (
        f'<iframe width=1200 height=900 srcdoc="{html.escape(report.html)}"></iframe>'
        for report in (Report(hostile.folder), large)
    )
    (tmp_path / "all.html").write_text("<meta charset=utf-8>" + "".join(frames) + PROBE)
    chromium = [
        *("chromium", "--headless", "--no-sandbox", "--disable-gpu", "--window-size=2500,1000"),
        *("--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"),
        *(
            "--force-prefers-reduced-motion",
            "--virtual-time-budget=1000",
            "--enable-logging=stderr",
        ),
        *(f"--user-data-dir={tmp_path}/profile", "--dump-dom", (tmp_path / "all.html").as_uri()),
    ]
    done = subprocess.run(chromium, capture_output=True, text=True, check=True, timeout=200)
    assert [line for line in done.stderr.splitlines() if ":CONSOLE" in line] == []
    few, many = json.loads(html.unescape(re.search('data-seen="([^"]*)"', done.stdout)[1]))

    assert few["title"] == f"{HOSTILE}: brokersim compare"
    assert f"Is {HOSTILE} enough?" in few["text"]
    assert f"queues.{HOSTILE}" in few["drawn"]
    assert {"comparison", "latency", "throughput"} <= set(few["plots"])
    assert few["sources"] == ["data:image/png"] * len(few["plots"])
    assert 0 < len(many["drawn"]) < 100
    assert many["height"] < 5000
    assert set(QUEUES) <= {row[0] for row in large.rows("parts")}
    assert [(one["scripts"], one["overflow"]) for one in (few, many)] == [(2, 0)] * 2


def two_queues():
    return {
        "duration": "2s",
        "replications": 2,
        "queues": {
            "q": {"arguments": {"x-dead-letter-exchange": "", "x-dead-letter-routing-key": "dead"}},
            "dead": {},
        },
        "producers": {"web": steady(10, routing_key="q", work="250ms")},
        "consumers": {"c": {"queue": "q", "prefetch": 1}},
        "expect": ["total.latency_ms.max < 260ms"],
    }


def test_an_older_folder_gets_an_answer_and_a_picture_from_its_tables(tmp_path):
    vary, changes = {"consumers.c.count": [1, 3]}, {"sample_interval": "500ms"}
    result = brokersim.compare(two_queues(), vary, set=changes, output=tmp_path, plots=False)
    make_older(tmp_path)
    report = report_without_plots(tmp_path)
    assert report.answer == (
        "Throughput goes from 3.5/s (count=1) to 9/s (count=3), "
        "and p99 latency goes from 250 ms (count=3) to 1.15 s (count=1)."
    )
    first, _ = report.playback()["runs"]
    edges = [(edge["from"], edge["to"], edge["kind"]) for edge in first["topology"]["edges"]]
    assert dict(zip(edges, first["edges"], strict=True)) == {
        ("producers.web", "queues.q", "publish"): [10] * 4,
        ("queues.q", "queues.dead", "dead-letter"): [],
        ("queues.q", "consumers.c", "consume"): [2, 4, 4, 4],
    }
    ready = result.timeseries.query("run == 'count=1' and metric == 'queues.q.ready'").value
    assert first["parts"]["queues.q"]["ready"] == pytest.approx(list(ready))
    assert (
        first["parts"]["consumers.c"]["busy"] == first["parts"]["consumers.c"]["workers"] == [1] * 4
    )

    bare = report_without_plots(tmp_path, page=tmp_path / "no page")
    assert "<script" not in bare.html
    assert "built without its page" in bare.html


@pytest.mark.parametrize(
    ("command", "goal", "older_answer"),
    [
        (brokersim.tune, "minimize", "consumers.c.count=3 is the least value"),
        (brokersim.sweep, "vary", "hold at 2 of 4 points, first at count=3."),
    ],
)
def test_the_command_in_the_report_reproduces_its_answer(tmp_path, command, goal, older_answer):
    command(two_queues(), **{goal: "consumers.c.count=1..4"}, seed=5, output=tmp_path, plots=False)
    shown = re.search("<pre>(.*?)</pre>", report_without_plots(tmp_path).sections["reproduce"])[1]
    again = [os.environ["BROKERSIM"], *shlex.split(html.unescape(shown))[1:], "--no-plots"]
    subprocess.run(again, cwd=tmp_path, capture_output=True)
    assert (tmp_path / "results/summary.json").read_text() == (
        tmp_path / "summary.json"
    ).read_text()
    make_older(tmp_path)
    assert older_answer in report_without_plots(tmp_path).answer


@pytest.mark.parametrize(
    "example", ["queue-or-log/rebalance", "sites/blue-green", "load/flash-sale", "retry/jitter"]
)
def test_every_metric_has_a_plain_label(example):
    path = Path(__file__).parents[2] / f"scenarios/{example}.yaml"
    changes = {"measure_wait": True, "load": 0.05, "expect": None}
    metrics = brokersim.run(path, set=changes, replications=1).summary["runs"][0]["metrics"]
    assert [name for name in metrics if label_of(name) == name] == []
    assert label_of("queues.a.b.ready.max") == "Ready, highest (a.b)"
