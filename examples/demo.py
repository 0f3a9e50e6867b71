"""Shows Skillyard on a copy of the example project, with a home folder of its own."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

STEPS = ["list", "inspect review-changes", "inspect triage", "instructions", "load release-notes"]
# The same two rules in the other order. The last one that matches wins.
REORDERED = {"permission": {"skill": {"review-*": "ask", "*": "allow"}}}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        home, project = (
            shutil.copytree(Path(__file__).with_name(name), Path(folder, name).resolve())
            for name in ("home", "project")
        )
        git = shutil.which("git") or "git"
        env = {"HOME": str(home), "USERPROFILE": str(home), "PATH": os.path.dirname(git)}
        env |= {name: os.environ[name] for name in ("SYSTEMROOT", "NO_COLOR") if name in os.environ}
        env["SKILLYARD_HOST"] = "opencode-v1"
        run = partial(subprocess.run, cwd=project, env=env, check=True)

        def show(step: str) -> None:
            print(f"\n$ skillyard {step}", flush=True)
            run([sys.executable, "-m", "skillyard", *step.split()])

        author = ["-c", "user.name=Demo", "-c", "user.email=demo@example.invalid"]
        for words in (["init", "-q"], ["add", "-A"], [*author, "commit", "-qm", "Start"]):
            run([git, *words])
        for step in STEPS:
            show(step)
        print("\nNow someone swaps two lines of opencode.json.")
        (project / "opencode.json").write_text(json.dumps(REORDERED, indent=2))
        show("diff")


if __name__ == "__main__":
    main()
