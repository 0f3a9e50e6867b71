"""Puts Windows' CPython and the packages into `.windows/`: `python -m tests.windows.install`."""

import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
FOLDER = ROOT / ".windows"
PYTHON = FOLDER / "python.exe"
# Under Wine 8, Python 3.12 crashes in `CopyFile2` and can hang in WMI.
PYTHON_VERSION = "3.11.16"
COMPILER = "x86_64-w64-mingw32-gcc"
CONSTRAINTS = HERE / "constraints.txt"
TEST_TOOLS = ("hypothesis", "pytest", "pytest-xdist")
# pip reads a requirement's markers for the platform that it runs on, and so leaves these out.
WINDOWS_ONLY = ("colorama", "pywin32")


def requirements():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    needed = [*project["dependencies"], *project["optional-dependencies"]["mcp"]]
    return [*needed, *TEST_TOOLS, *WINDOWS_ONLY]


def install_python():
    options = ["--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]
    target = ["--prefix", FOLDER, "--platform", "win-64"]
    command = ["micromamba", "create", *target, *options, f"python={PYTHON_VERSION}"]
    subprocess.run(command, check=True)
    # micromamba puts pip in Linux's `lib`, and Wine would take that folder and `Lib` for one.
    shutil.rmtree(FOLDER / "lib", ignore_errors=True)


def install_packages():
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    target = ["--target", FOLDER / "Lib/site-packages", "--no-compile"]
    platform = ["--platform", "win_amd64", "--python-version", PYTHON_VERSION]
    choice = ["--only-binary", ":all:", "--constraint", CONSTRAINTS]
    subprocess.run([*pip, *target, *platform, *choice, *requirements()], check=True)


def mend_wine():
    library = FOLDER / "bcryptprimitives.dll"
    subprocess.run([COMPILER, "-shared", "-o", library, HERE / "process_prng.c"], check=True)


def main():
    if lacking := [tool for tool in ("wine", COMPILER, "micromamba") if not shutil.which(tool)]:
        sys.exit(f"This needs Wine, MinGW and micromamba. Not on PATH: {', '.join(lacking)}")
    wanted = "\n".join([*requirements(), CONSTRAINTS.read_text(), Path(__file__).read_text()])
    record = FOLDER / "installed.txt"
    if record.exists() and record.read_text() == wanted:
        return
    shutil.rmtree(FOLDER, ignore_errors=True)
    install_python()
    install_packages()
    mend_wine()
    record.write_text(wanted)


if __name__ == "__main__":
    main()
