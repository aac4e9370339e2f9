"""What a newcomer does with an installation, away from the source tree."""

import os
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs/python.md").read_text()
[SHOP] = re.findall(r"(?s)```yaml\n(.*?)```", MANUAL)
FIRST_EXAMPLE, *_, FIXTURE_EXAMPLE = re.findall(r"(?s)```python\n(.*?)```", MANUAL)
# Nothing may point an installation at the build or at the sources.
ENVIRONMENT = {name: value for name, value in os.environ.items() if "BROKERSIM" not in name}


def output_of(*command, cwd=None, **environment):
    done = subprocess.run(
        command, cwd=cwd, env=ENVIRONMENT | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@contextmanager
def listening(*command, cwd):
    """Gives the HTTP address that it prints."""
    with subprocess.Popen(
        command, cwd=cwd, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            found = (re.search(r"http://127\.0\.0\.1:\d+", line) for line in server.stdout)
            yield next(filter(None, found))[0]
        finally:
            server.terminate()


def check_servers(prefix, folder):
    script = (prefix / "share/brokersim/page/app.js").read_bytes()
    for command in (["ui", "--no-open"], ["serve"]):
        with listening(prefix / "bin/brokersim", *command, "--port=0", cwd=folder) as url:
            assert build_opener(ProxyHandler({})).open(f"{url}/app.js").read() == script


def check_plots(prefix, folder):
    program = prefix / "bin/brokersim"
    assert f"They are in {prefix}/share/brokersim/scenarios\n" in output_of(program, "examples")
    output_of(program, "examples", "mine", cwd=folder)
    example = "mine/dispatch/slow-worker.yaml"
    output_of(program, "compare", example, "-o", "results", cwd=folder)
    assert (folder / "results/plots/latency.png").read_bytes().startswith(b"\x89PNG")
    assert 'id="playback"' in (folder / "results/report.html").read_text()


def check_python(prefix, python, folder, **environment):
    (folder / "shop.yaml").write_text(SHOP)
    code = FIRST_EXAMPLE + "print(brokersim.__file__, brokersim.program.find_program(), sep='\\n')"
    *_, package, program = output_of(python, "-c", code, cwd=folder, **environment).splitlines()
    assert Path(program) == prefix / "bin/brokersim"
    assert Path(package).is_relative_to(prefix)
    assert Path(package).with_name("py.typed").exists()


def check_fixture(python, folder, **environment):
    (folder / "test_mine.py").write_text(FIXTURE_EXAMPLE)
    assert "2 passed" in output_of(
        python, "-m", "pytest", "test_mine.py", cwd=folder, **environment
    )


def pip_install(python, venv, *arguments):
    """Debian's pip and packages serve the environment, since there may be no index."""
    output_of(python, "-m", "venv", "--system-site-packages", "--without-pip", venv)
    pip = [venv / "bin/python", "-m", "pip", "--disable-pip-version-check", "--no-cache-dir"]
    output_of(*pip, "install", "--no-index", *arguments)
    return pip
