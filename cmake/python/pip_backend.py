"""How pip builds the project (PEP 517): CMake installs it, and the wheel holds what it installed.

It needs only the standard library. `--config-settings build=DIR` takes a finished build.
"""

import base64
import csv
import hashlib
import io
import os
import re
import subprocess
import sysconfig
import zipfile
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

Settings = dict[str, str] | None

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
[VERSION] = re.findall(r"project\(brokersim VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())
NAME = f"brokersim-{VERSION}"
METADATA = (HERE / "METADATA").read_text().replace("@python_version@", VERSION)
TAG = "py3-none-" + re.sub(r"[-.]", "_", sysconfig.get_platform())
# Where each folder of a prefix goes. pip puts the first two side by side again.
PLACES = {
    "bin": f"{NAME}.data/scripts",
    "share": f"{NAME}.data/data/share",
    "lib/python3/dist-packages/brokersim": "brokersim",
    f"{NAME}.dist-info": f"{NAME}.dist-info",
}


def run(*command: str | Path) -> None:
    if subprocess.run(command, check=False).returncode != 0:
        raise SystemExit(f"brokersim: `{' '.join(map(str, command))}` failed; see above")


def require_packages() -> None:
    """A build without Node.js would succeed, and lack the page."""
    asked = subprocess.run(["bash", ROOT / "dev", "missing"], stdout=subprocess.PIPE, check=True)
    if missing := asked.stdout.decode().strip():
        raise SystemExit(
            "brokersim is compiled from source, and this machine lacks some of what that needs.\n"
            f"On Debian or Ubuntu, run this and then pip again:\n  apt-get install {missing}"
        )


def build_in(folder: Path) -> Path:
    require_packages()
    options = ["-DBUILD_TESTING=OFF", "-DCMAKE_BUILD_TYPE=Release"]
    run("cmake", "-S", ROOT, "-B", folder, "-G", "Ninja", *options)
    run("cmake", "--build", folder, "--parallel", str(len(os.sched_getaffinity(0))))
    return folder


def files_for_wheel(prefix: Path) -> Iterator[tuple[str, Path]]:
    for source, place in PLACES.items():
        for folder, _, names in sorted(os.walk(prefix / source, followlinks=True)):
            for file in sorted(Path(folder, name) for name in names):
                yield str(place / file.relative_to(prefix / source)), file


def write_wheel(path: Path, prefix: Path) -> None:
    info = prefix / prepare_metadata_for_build_wheel(str(prefix))
    (info / "WHEEL").write_text(f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {TAG}\n")
    record = io.StringIO()
    with zipfile.ZipFile(
        path, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
    ) as wheel:
        for name, file in files_for_wheel(prefix):
            wheel.write(file, name)
            digest = base64.urlsafe_b64encode(hashlib.sha256(file.read_bytes()).digest())
            row = [name, f"sha256={digest.decode().rstrip('=')}", file.stat().st_size]
            csv.writer(record).writerow(row)
        wheel.writestr(f"{info.name}/RECORD", f"{record.getvalue()}{info.name}/RECORD,,\r\n")


def prepare_metadata_for_build_wheel(
    metadata_directory: str, config_settings: Settings = None
) -> str:
    """Lets pip find the dependencies before the long build."""
    info = Path(metadata_directory, f"{NAME}.dist-info")
    info.mkdir()
    (info / "METADATA").write_text(METADATA)
    (info / "entry_points.txt").write_bytes((HERE / "entry_points.txt").read_bytes())
    return info.name


def build_wheel(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    wheel = Path(wheel_directory, f"{NAME}-{TAG}.whl")
    with TemporaryDirectory(prefix="brokersim-") as scratch:
        build = (config_settings or {}).get("build") or build_in(Path(scratch, "build"))
        run("cmake", "--install", build, "--strip", "--prefix", Path(scratch, "prefix"))
        write_wheel(wheel, Path(scratch, "prefix"))
    return wheel.name


def build_sdist(sdist_directory: str, config_settings: Settings = None) -> str:
    """Of the last commit."""
    archive = Path(sdist_directory, f"{NAME}.tar.gz").resolve()
    about = f"--add-virtual-file={NAME}/PKG-INFO:{METADATA}"
    run("git", "-C", ROOT, "archive", f"--prefix={NAME}/", about, "-o", archive, "HEAD")
    return archive.name
