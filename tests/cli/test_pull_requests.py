"""--junit, --markdown and `diff`."""

import json
import re
import subprocess
from xml.etree import ElementTree

import pytest
from program import run_program

SCENARIO = """
duration: 30s
replications: 6
queues: {work: {}}
producers: {web: {routing_key: work, rate: 100/s, work: {exponential: 10ms}}}
consumers: {pool: {queue: work, count: 3, prefetch: 1}}
expect:
  - total.lost == 0
  - {that: total.latency_ms.p99 < 200ms, from: 10s}
"""
ONE_WORKER = "consumers.pool.count=1"


@pytest.fixture
def brokersim(tmp_path):
    (tmp_path / "shop.yaml").write_text(SCENARIO)
    (tmp_path / "fewer.yaml").write_text(SCENARIO.replace("count: 3", "count: 2"))

    def run(*arguments, status=0):
        done = run_program(*arguments, status=status, cwd=tmp_path)
        return done.stderr if status == 2 else done.stdout

    return run


def findings(text):
    [run] = json.loads(text)["runs"]
    return {metric: figure["finding"] for metric, figure in run["metrics"].items()}


def test_each_expectation_of_each_run_is_a_test(brokersim, tmp_path):
    vary = "consumers.pool.count=3,1"
    brokersim("compare", "shop.yaml", "--vary", vary, "--junit", "new/junit.xml", status=1)
    root = ElementTree.parse(tmp_path / "new/junit.xml").getroot()
    assert (root.get("tests"), root.get("failures"), root.get("errors")) == ("4", "1", "0")
    assert [suite.get("failures") for suite in root] == ["0", "1"]
    [failed] = root.findall(".//testcase[failure]")
    assert failed.get("name") == "total.latency_ms.p99 < 200ms from 10 s"
    assert re.fullmatch(r"it is [\d.]+ m?s, against 200 ms", failed[0].get("message"))


@pytest.mark.parametrize(
    ("command", "tests", "failures"),
    [
        (["tune", "--minimize", "consumers.pool.count=1..4"], "2", "0"),
        (["sweep", "--vary", "consumers.pool.count=1..3"], "6", "1"),
    ],
)
def test_the_tests_fail_only_if_the_command_does(brokersim, tmp_path, command, tests, failures):
    brokersim(*command, "shop.yaml", "--junit", "junit.xml", status=int(failures))
    root = ElementTree.parse(tmp_path / "junit.xml").getroot()
    assert (root.get("tests"), root.get("failures")) == (tests, failures)


def test_a_comment_has_the_answer_the_figures_and_the_failure(brokersim, tmp_path):
    options = ["--set", ONE_WORKER, "--markdown", "comment.md", "--json"]
    summary = json.loads(brokersim("run", "shop.yaml", *options, status=1))
    comment = (tmp_path / "comment.md").read_text().replace("\\", "")
    assert summary["answer"][0] in comment
    assert "| Throughput | Mean latency | p99 latency |" in comment
    assert "Expectations: 1 of 2 hold" in comment
    assert "- Failed: total.latency_ms.p99 < 200ms from 10 s; it is" in comment


def test_names_stay_text(brokersim, tmp_path):
    name = '<b>"a" & [b](http://c) | @all\u0001'
    (tmp_path / "odd.yaml").write_text(f"{SCENARIO}name: {json.dumps(name)}\n")
    brokersim("run", "odd.yaml", "--junit", "junit.xml", "--markdown", "comment.md")
    assert ElementTree.parse(tmp_path / "junit.xml").getroot().get("name") == name[:-1] + " "
    row = r'| \<b\>"a" \& \[b\](http\://c) \| @&#8288;all'
    assert row in (tmp_path / "comment.md").read_text()


@pytest.mark.parametrize(
    ("file", "cause"), [("shop.yaml", "name of an input"), (".", "is a folder"), ("-", "no file")]
)
def test_a_bad_destination_is_refused_before_the_run(brokersim, tmp_path, file, cause):
    assert cause in brokersim("run", "shop.yaml", "--junit", file, status=2)
    assert (tmp_path / "shop.yaml").read_text() == SCENARIO


def test_diff_names_the_setting_and_what_got_worse(brokersim):
    printed = brokersim("diff", "shop.yaml", "fewer.yaml")
    assert printed.startswith("Worse: ")
    assert "consumers.pool.count: 3 → 2" in printed
    found = findings(brokersim("diff", "shop.yaml", "fewer.yaml", "--json"))
    assert (found["total.latency_ms.mean"], found["total.throughput"]) == ("worse", "same")
    brokersim("diff", "shop.yaml", "fewer.yaml", "--fail-if-worse", status=1)
    assert brokersim("diff", "fewer.yaml", "shop.yaml", "--fail-if-worse").startswith("Better: ")


def test_harm_in_one_variant_fails_the_job_and_its_tests(brokersim, tmp_path):
    outage = "variants: {outage: {timeline: [{at: 1s, stop: consumers.pool, for: 2s}]}}\n"
    limited = SCENARIO.replace("{work: {}}", "{work: {arguments: {x-max-length: 50}}}")
    (tmp_path / "old.yaml").write_text(SCENARIO + outage)
    (tmp_path / "new.yaml").write_text(limited + outage)
    brokersim("diff", "old.yaml", "new.yaml", "--fail-if-worse", "--junit", "junit.xml", status=1)
    [failure] = ElementTree.parse(tmp_path / "junit.xml").findall(".//failure")
    assert failure.get("message").startswith("Worse: discarded messages in outage, from 0 to ")


def test_a_folder_stands_for_its_scenario(brokersim):
    brokersim("run", "shop.yaml", "-o", "old", "--no-plots")
    brokersim("run", "fewer.yaml", "-o", "new", "--no-plots")
    sides = [("shop.yaml", "fewer.yaml"), ("old", "fewer.yaml"), ("old", "new")]
    assert len({brokersim("diff", *pair) for pair in sides}) == 1
    assert "cannot change stored" in brokersim("diff", "old", "new", "--seed", "2", status=2)


def test_a_scenario_runs_the_variants_of_a_stored_comparison(brokersim):
    brokersim("compare", "shop.yaml", "--vary", "load=0.5,1", "-o", "old", "--no-plots")
    assert len(json.loads(brokersim("diff", "old", "fewer.yaml", "--json"))["runs"]) == 2


def test_other_seeds_alone_are_seldom_called_a_change(brokersim, tmp_path):
    answers = []
    for seed in range(2, 22):
        (tmp_path / "other.yaml").write_text(f"{SCENARIO}seed: {seed}\n")
        answers.append(brokersim("diff", "shop.yaml", "other.yaml", "--set", "duration=12s"))
    quiet = sum(answer.startswith("Nothing changed by more than chance.") for answer in answers)
    # At the promised 5%, more than 3 false alarms in 20 have a chance of 1.6%.
    assert quiet >= 17


def test_one_replication_claims_nothing(brokersim):
    sides = ["shop.yaml", "fewer.yaml", "--replications", "1"]
    assert "cannot tell that from chance" in brokersim("diff", *sides)
    assert "--replications 10" in brokersim("diff", *sides, "--fail-if-worse", status=2)


def test_a_new_loss_and_a_new_queue_are_told(brokersim, tmp_path):
    changed = SCENARIO.replace("{work: {}}", "{work: {}, audit: {}}")
    (tmp_path / "typo.yaml").write_text(changed.replace("routing_key: work", "routing_key: wrok"))
    brokersim("diff", "shop.yaml", "typo.yaml", "--markdown", "comment.md", status=1)
    comment = (tmp_path / "comment.md").read_text()
    assert "Worse: unroutable messages, from 0 to " in comment
    assert "Only the new side has queue audit." in comment


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"format": 1, "runs": [', "summary.json:1:24: not valid JSON"),
        ('{"queues": []}', "not a summary"),
        ('{"format": 2, "seed": 1, "runs": []}', "its format is 2"),
        ('{"format": 1, "seed": 1, "runs": [{}]}', "damaged"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=range(5),
)
def test_a_bad_summary_is_refused(brokersim, tmp_path, text, cause):
    (tmp_path / "summary.json").write_text(text)
    assert cause in brokersim("diff", "summary.json", "shop.yaml", status=2)


def test_a_summary_is_known_by_its_extension_in_any_case(brokersim, tmp_path):
    text = brokersim("run", "shop.yaml", "--json")
    (tmp_path / "old.json").write_text(text)
    (tmp_path / "OLD.JSON").write_text(text)
    assert brokersim("diff", "OLD.JSON", "shop.yaml") == brokersim("diff", "old.json", "shop.yaml")


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("brokersim co", "compare completion"), ("brokersim run --ju", "--junit")],
)
def test_bash_completes_commands_and_options(brokersim, typed, offered):
    ask = f"COMP_WORDS=({typed}); COMP_CWORD={typed.count(' ')}; _brokersim; echo ${{COMPREPLY[@]}}"
    script = brokersim("completion", "bash") + ask
    assert subprocess.check_output(["bash", "-c", script], text=True).strip() == offered


def test_the_manual_page_has_every_command_and_option(brokersim):
    page = brokersim("man").replace("\\-", "-")
    commands = re.findall(r"^  ([a-z]+)  ", brokersim("--help"), re.MULTILINE)
    assert len(commands) > 15
    for command in commands:
        [section] = [
            part for part in page.split(".SS\n\\&") if re.match(rf"brokersim {command}\s", part)
        ]
        options = re.findall(r"^  (?:-\w,)?(--[\w-]+)", brokersim(command, "--help"), re.MULTILINE)
        assert [option for option in options if option not in section] == ["--help"]
