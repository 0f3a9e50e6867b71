"""Installs the pinned hosts from npm into `.hosts/`: `python -m tests.hosts.install`."""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).parents[2] / ".hosts"
_MACHINE = {"x86_64": "x64", "amd64": "x64", "aarch64": "arm64"}.get(platform.machine().lower())
_PLATFORM = f"{sys.platform}-{_MACHINE or platform.machine()}"
PINNED = {
    "opencode-v1": ("opencode-ai@1.19.5", f"opencode-{_PLATFORM}/bin/opencode"),
    "opencode-v2": ("@opencode/cli@2.2.5", f"@opencode/cli-{_PLATFORM}/bin/opencode"),
    "claude-code": (
        f"@anthropic-ai/claude-code-{_PLATFORM}@2.1.358",
        f"@anthropic-ai/claude-code-{_PLATFORM}/claude",
    ),
    "codex": ("@openai/codex@0.177.4", ".bin/codex"),
    "gemini": ("@google/gemini-cli@0.72.0", ".bin/gemini"),
    "pi": ("@earendil-works/pi-coding-agent@1.11.0", ".bin/pi"),
    "copilot": (f"@github/copilot-{_PLATFORM}@1.0.102", f"@github/copilot-{_PLATFORM}/copilot"),
    "bun": (f"@oven/bun-{_PLATFORM}@1.5.0", f"@oven/bun-{_PLATFORM}/bin/bun"),
    "helpers": ("@opencode-ai/plugin@1.19.6", "@opencode-ai/plugin"),
    "skills": ("skills@1.7.4", "skills/bin/cli.mjs"),
    "axe": ("axe-core@4.14.1", "axe-core/axe.min.js"),
    "js-yaml": ("js-yaml@3.14.1", "js-yaml"),
}
# Some hosts need a newer Node than distributions ship. It then comes from conda-forge.
NEW_NODE = (22, 19)
OWN_NODE = FOLDER / "node-22"


def new_node_folder():
    """The folder of a Node that is new enough for every host. None if there is none yet."""
    for folder in (OWN_NODE / "bin", OWN_NODE):  # On Windows, conda has no `bin`.
        if shutil.which("node", path=folder):
            return str(folder)
    node = shutil.which("node")
    version = subprocess.check_output([node, "--version"], text=True).strip().removeprefix("v")
    is_new = tuple(map(int, version.split(".")[:2])) >= NEW_NODE
    return os.path.dirname(node) if is_new else None


def install_node():
    major, minor = NEW_NODE
    micromamba = shutil.which("micromamba")
    if not micromamba:
        sys.exit(f"The real hosts need Node {major}.{minor} or later, or micromamba to fetch it.")
    options = ["--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]
    package = f"nodejs>={major}.{minor},<{major + 1}"
    subprocess.run([micromamba, "create", "--prefix", OWN_NODE, *options, package], check=True)


def installed(name):
    package, inside = PINNED[name]
    return FOLDER / package.replace("/", "-") / "node_modules" / inside


def install(name):
    package = PINNED[name][0]
    prefix = FOLDER / package.replace("/", "-")
    options = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock"]
    subprocess.run(
        [shutil.which("npm"), "install", "--prefix", prefix, *options, package], check=True
    )


if __name__ == "__main__":
    if lacking := [tool for tool in ("node", "npm", "rg") if not shutil.which(tool)]:
        sys.exit(f"The real hosts need Node, npm and ripgrep. Not on PATH: {', '.join(lacking)}")
    if not new_node_folder():
        install_node()
    os.environ["PATH"] = os.pathsep.join([new_node_folder(), os.environ["PATH"]])
    for name in PINNED:
        if not installed(name).exists():
            install(name)
