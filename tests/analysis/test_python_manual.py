"""The examples of docs/python.md, run in order."""

import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/python.md").read_text()
[SHOP] = re.findall(r"(?s)```yaml\n(.*?)```", PAGE)
*EXAMPLES, TESTS = re.findall(r"(?s)```python\n(.*?)```", PAGE)


def test_the_examples_run_and_the_tables_have_the_columns_shown(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("shop.yaml").write_text(SHOP)
    names = {}
    exec("\n".join(EXAMPLES), names)
    assert re.search(r"print\(error\)  # (.*)", PAGE)[1] in capsys.readouterr().out
    assert Path("depth.pdf").read_bytes().startswith(b"%PDF")
    tables = re.findall(r"(?m)^\| `(\w+)` \| `(run, [^`]*)`", PAGE)
    assert len(tables) == 6
    for name, columns in tables:
        assert ", ".join(getattr(names["result"], name).columns) == columns


def test_the_fixtures_examples_pass_and_a_file_is_found_beside_its_test(tmp_path):
    (tmp_path / "tests").mkdir()
    (tmp_path / "tests/mine.json").write_text('{"queues": [{"name": "mine", "vhost": "/"}]}')
    own = """
@pytest.mark.brokersim("mine.json", paused=True)
def test_definitions(brokersim_server):
    assert [queue["name"] for queue in brokersim_server.request("GET", "/api/queues")] == ["mine"]
    assert "pandas" not in __import__("sys").modules
"""
    (tmp_path / "tests/test_mine.py").write_text(TESTS + own)
    done = subprocess.run(
        [sys.executable, "-B", "-m", "pytest", "-p", "brokersim.pytest_plugin", "--strict-markers"],
        cwd=tmp_path,
        env=os.environ
        | {"PYTHONPATH": str(ROOT / "analysis"), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
    )
    assert "= 3 passed" in done.stdout, done.stdout
