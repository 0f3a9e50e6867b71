"""Each guide's commands are run in one shell, and must print what the guide shows."""

import os
import re
import subprocess

import pytest

from tests.generated_docs import DOCS
from tests.support.site import SCRIPTS

NEXT = "<next command>"


def without_sizes(text):
    """A size that includes a path depends on the folder, so only its order of magnitude counts."""
    return re.sub(r"\b\d{3}\b", "NNN", text)


def steps_of(guide):
    """Each command, with a pattern for its output. `...` stands for any text."""
    session = "".join(re.findall(r"(?s)```console\n(.*?)```", guide.read_text("utf-8")))
    for step in re.split(r"(?m)^\$ ", session)[1:]:
        command, _, shown = step.partition("\n")
        parts = (re.escape(without_sizes(part.strip("\n"))) for part in shown.split("..."))
        yield command, ".*".join(parts)


@pytest.mark.parametrize("guide", sorted((DOCS / "guides").glob("*.md")), ids=lambda g: g.stem)
def test_a_guide_can_be_followed(site, guide):
    site.git("config", "--global", "user.name", "Reader")
    site.git("config", "--global", "user.email", "reader@example.invalid")
    steps = list(steps_of(guide))
    script = "".join(f"{{ {command}; }} 2>&1 || exit\necho '{NEXT}'\n" for command, _ in steps)
    env = {**site.env, "PATH": f"{SCRIPTS}{os.pathsep}{os.defpath}"}
    done = subprocess.run(["sh", "-c", script], cwd=site.root, env=env, capture_output=True)
    *outputs, rest = done.stdout.decode().split(f"{NEXT}\n")
    assert done.returncode == 0, rest
    for (command, pattern), output in zip(steps, outputs, strict=True):
        assert re.match(pattern, without_sizes(output), re.DOTALL), f"$ {command}\n{output}"
