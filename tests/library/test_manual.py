"""The manual's examples run and print what it shows, and its links lead somewhere."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ["BROKERSIM"])
ENVIRONMENT = {
    **os.environ,
    "PATH": f"{PROGRAM.parent}:{os.environ['PATH']}",
    "BROKERSIM_PYTHON": sys.executable,
}
# What the examples call orders.yaml.
ORDERS = """
duration: 2s
replications: 1
queues: {work: {}}
producers: {shop: {routing_key: work, rate: 50/s, work: {exponential: 5ms}}}
consumers: {workers: {queue: work, count: 2, prefetch: 1}}
expect: [total.latency_ms.p99 < 1s]
sweep: {consumers.workers.count: 1..2}
"""


def shell(command, folder):
    done = subprocess.run(
        command, shell=True, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True
    )
    assert done.returncode in (0, 1), f"{command}\n{done.stderr}"
    return done


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text()
    found = re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    assert found
    return found


def play_console(page, folder):
    """A line of three dots stands for any number of lines."""
    for step in re.split(r"^\$ ", "".join(blocks(page, "console")), flags=re.MULTILINE)[1:]:
        command, shown = step.replace("\\\n", "").split("\n", 1)
        printed = shell(command, folder).stdout
        pattern = r"(?:.*\n)*".join(map(re.escape, re.split(r"^\.\.\.\n", shown, flags=re.M)))
        assert re.fullmatch(pattern, printed), f"$ {command}\n{printed}"


@pytest.mark.parametrize(
    "page", sorted(page.name for page in ROOT.glob("docs/*.md") if "```console" in page.read_text())
)
def test_a_page_shows_what_its_commands_print(tmp_path, page):
    """A page that says to save a scenario means its first one."""
    text = (ROOT / "docs" / page).read_text()
    if saved := re.search(r"Save\s[\w\s]*as\s`([\w-]+\.yaml)`", text):
        (tmp_path / saved[1]).write_text(blocks(page, "yaml")[0])
    play_console(page, tmp_path)


def test_the_contents_list_every_page():
    listed = set(re.findall(r"\]\(([\w-]+\.md)\)", (ROOT / "docs/README.md").read_text()))
    assert listed == {page.name for page in ROOT.glob("docs/*.md")} - {"README.md"}


def test_the_first_scenario_holds(tmp_path):
    (tmp_path / "example.yaml").write_text(blocks("scenario.md", "yaml")[0])
    assert "No warnings." in shell("brokersim check example.yaml", tmp_path).stdout
    assert shell("brokersim compare example.yaml --replications 1", tmp_path).returncode == 0


def test_the_script_gives_its_transcript(tmp_path):
    (tmp_path / "script.yaml").write_text(blocks("script.md", "yaml")[0])
    assert shell("brokersim script script.yaml", tmp_path).stdout == blocks("script.md", "json")[0]


@pytest.mark.parametrize(
    "source",
    ["commands.md", "experiments.md", "run", "compare", "sweep", "tune", "theory", "merge"],
)
def test_the_commands_on_a_page_or_in_a_help_text_work(tmp_path, source):
    (tmp_path / "orders.yaml").write_text(ORDERS)
    if source.endswith(".md"):
        text = "".join(blocks(source, "sh"))
    else:
        text = shell(f"brokersim {source} --help", tmp_path).stdout
    commands = re.findall(r"^ *(brokersim .*)", text.replace("\\\n", ""), re.MULTILINE)
    # The sweep's own tests set up what these need: a job array or a cluster.
    commands = [command for command in commands if not re.search("parts/|--scheduler", command)]
    assert commands
    for number, command in enumerate(commands):
        words = shlex.split(command.replace("-o results", f"-o results{number}"))
        shell(shlex.join(words + ["--no-plots"] * ("--no-plots" not in words)), tmp_path)


def test_every_command_is_in_the_reference():
    listed = shell("brokersim --help", ROOT).stdout.split("Start:")[1].split("Examples:")[0]
    commands = set(re.findall(r"^  ([a-z]+) ", listed, re.MULTILINE))
    reference = (ROOT / "docs/commands.md").read_text()
    assert commands == set(re.findall(r"^\| \[?`([a-z]+)[ `]", reference, re.MULTILINE))


def test_every_link_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    broken = []
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "scenarios/README.md"]:
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert broken == []


def test_the_page_on_frameworks(tmp_path):
    whole, *consumers = blocks("frameworks.md", "yaml")
    (tmp_path / "tasks.yaml").write_text(whole)
    shell("brokersim compare tasks.yaml -o results --no-plots", tmp_path)
    stored = shell("brokersim check results/scenario.yaml", tmp_path).stdout
    assert "producers.reports.build.routing_key: reports" in stored
    for consumer in consumers:
        (tmp_path / "part.yaml").write_text("duration: 1s\n" + consumer)
        assert "becomes:" in shell("brokersim check part.yaml", tmp_path).stdout
