"""Shows Skillyard on a copy of the example project, with a home folder of its own."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

STEPS = ["list", "inspect review-changes", "inspect triage", "instructions", "load release-notes"]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        home, project = (
            shutil.copytree(Path(__file__).with_name(name), Path(folder, name).resolve())
            for name in ("home", "project")
        )
        env = {"HOME": str(home), "USERPROFILE": str(home), "PATH": os.defpath}
        env |= {name: os.environ[name] for name in ("SYSTEMROOT", "NO_COLOR") if name in os.environ}
        subprocess.run([shutil.which("git") or "git", "init", "-q", project], env=env, check=True)
        for step in STEPS:
            print(f"\n$ skillyard {step}", flush=True)
            command = [sys.executable, "-m", "skillyard", *step.split()]
            subprocess.run(command, cwd=project, env=env, check=True)


if __name__ == "__main__":
    main()
