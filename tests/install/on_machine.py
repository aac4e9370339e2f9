"""The installed Debian package, and pip from a git URL. `./dev test-install` runs this."""

from pathlib import Path

import pytest
from first_use import ROOT, check_fixture, check_plots, check_python, check_servers, pip_install

PYTHON = "/usr/bin/python3"


def check_all(prefix, folder):
    check_plots(prefix, folder)
    check_servers(prefix, folder)
    check_python(prefix, prefix / "bin/python3", folder)
    check_fixture(prefix / "bin/python3", folder)


def test_the_debian_package(tmp_path):
    check_all(Path("/usr"), tmp_path)


@pytest.mark.parametrize(
    "options",
    [[], ["--no-build-isolation", f"--config-settings=build={ROOT}/build/release"]],
    ids=["built from the clone", "without isolation, from the build at hand"],
)
def test_pip_from_a_git_url(tmp_path, options):
    pip_install(PYTHON, tmp_path / "venv", *options, f"git+{ROOT.as_uri()}")
    check_all(tmp_path / "venv", tmp_path)
