"""What `cmake --install`, the Debian package and pip give, used away from the source tree."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from first_use import (
    ROOT,
    check_fixture,
    check_plots,
    check_python,
    check_servers,
    output_of,
    pip_install,
)

CMAKE = Path(os.environ["CMAKE"])
BUILD = Path(os.environ["BROKERSIM_BUILD"])


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    output_of(CMAKE, "--install", BUILD, "--prefix", folder / "first")
    return Path(shutil.move(folder / "first", folder / "moved prefix"))


def check_examples(prefix, folder):
    program = prefix / "bin/brokersim"
    assert output_of(program, "--version").startswith("brokersim 0.")
    assert f"They are in {prefix}/share/brokersim/scenarios\n" in output_of(program, "examples")
    output_of(program, "examples", "mine", cwd=folder)
    example = "mine/definitions/mailer-outage.yaml"
    summary = json.loads(
        output_of(program, "run", example, "--replications=1", "--json", cwd=folder)
    )
    # Its comments have the arithmetic.
    assert summary["runs"][0]["metrics"]["total.discarded"]["value"] == 1400


def test_the_program_finds_its_examples(prefix, tmp_path):
    check_examples(prefix, tmp_path)


def test_the_scripts_and_their_modules_work_as_before_the_package(prefix, tmp_path):
    scripts = prefix / "share/brokersim/analysis"
    (tmp_path / "least.yaml").write_text("duration: 1s")
    output_of(
        prefix / "bin/brokersim", "run", "least.yaml", "-o", "out", "--no-plots", cwd=tmp_path
    )
    code = """
import runpy, sys
from pathlib import Path
from figures.gallery import FIGURES
from results.summary import read_summary
assert read_summary(Path("out")).scenario == "least"
for name in set(FIGURES) - {"latency"}:
    del FIGURES[name]
sys.argv = ["plot.py", "out"]
runpy.run_module("plot", run_name="__main__")"""
    output_of(sys.executable, "-B", "-c", code, cwd=tmp_path, PYTHONPATH=str(scripts))
    assert sorted(path.name for path in (tmp_path / "out/plots").iterdir()) == [
        "latency.png",
        "latency.svg",
    ]
    assert 'id="topology"' in (tmp_path / "out/report.html").read_text()
    assert not list((tmp_path / "out").glob(".*"))
    assert {"dask_sweep.py", "plot_fit.py"} <= {path.name for path in scripts.iterdir()}


def test_pip_installs_all_that_a_newcomer_needs_and_removes_it_again(tmp_path):
    venv = tmp_path / "my venv"
    pip = pip_install(
        sys.executable, venv, f"--config-settings=build={BUILD}", "--no-compile", ROOT
    )
    # Only the installed script leaves this file, so the source tree cannot be what drew the plots.
    script = venv / "share/brokersim/analysis/plot.py"
    script.write_text(f"open('installed', 'w').close()\n{script.read_text()}")
    check_plots(venv, tmp_path)
    assert (tmp_path / "installed").exists()
    check_servers(venv, tmp_path)
    check_python(venv, venv / "bin/python", tmp_path)
    check_fixture(venv / "bin/python", tmp_path)
    output_of(*pip, "uninstall", "--yes", "brokersim")
    assert [
        path
        for path in venv.rglob("*")
        if path.is_file() and "brokersim" in str(path.relative_to(venv))
    ] == []


def test_pip_names_what_the_build_lacks(tmp_path):
    for tool in ("bash", "dirname", "getconf"):
        (tmp_path / tool).symlink_to(shutil.which(tool))
    done = subprocess.run(
        [sys.executable, "-B", "-c", "import pip_backend; pip_backend.build_wheel('.')"],
        cwd=tmp_path,
        env={"PATH": str(tmp_path), "PYTHONPATH": str(ROOT / "cmake/python")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1
    assert "apt-get install g++ cmake " in done.stderr


@pytest.mark.parametrize("release", ["this", "c536d9f"])
def test_another_project_adds_an_exchange_type(prefix, tmp_path, release):
    released = Path(__file__).parents[1] / "promises" / release
    source = (prefix / "share/brokersim" if release == "this" else released) / "examples"
    source /= "prefix-exchange"
    output_of(CMAKE, "-S", source, "-B", tmp_path, "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}")
    output_of(CMAKE, "--build", tmp_path)
    assert output_of(tmp_path / "prefix_exchange").splitlines() == [
        "+81 3 -> japan",
        "+44 20 -> britain",
        "+1 212 is returned",
    ]


@pytest.mark.skipif(
    not (shutil.which("dpkg-shlibdeps") and shutil.which("file"))
    or "LD_LIBRARY_PATH" in os.environ,
    reason="a package needs dpkg-dev and file, and libraries that were installed by dpkg",
)
def test_the_debian_package_holds_the_same(prefix, tmp_path):
    output_of(CMAKE.with_name("cpack"), "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path)
    [package] = tmp_path.glob("brokersim_*.deb")
    assert "libyaml-cpp" in output_of("dpkg-deb", "--field", package, "Depends")
    output_of("dpkg-deb", "--extract", package, tmp_path / "root")
    unpacked = tmp_path / "root/usr"
    for part in ("bin", "include", "share"):
        assert {path.relative_to(unpacked) for path in (unpacked / part).rglob("*")} == {
            path.relative_to(prefix) for path in (prefix / part).rglob("*")
        }
    check_examples(unpacked, tmp_path)
    check_fixture(sys.executable, tmp_path, PYTHONPATH=str(unpacked / "lib/python3/dist-packages"))
