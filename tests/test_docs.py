import re
import shutil
import subprocess
import sys

import pytest

from skillyard import limits
from tests.generated_docs import DOCS, pages

PAGES = [*DOCS.rglob("*.md"), *DOCS.parent.glob("*.md")]


def test_generated_pages_are_current():
    for path, text in pages().items():
        assert path.read_text(encoding="utf-8") == text, "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^):#]+)[)#]", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_limit_is_documented():
    text = (DOCS / "limits.md").read_text(encoding="utf-8")
    assert [name for name in vars(limits) if name.isupper() and f"`{name}`" not in text] == []


@pytest.mark.parametrize("page", [p for p in PAGES if "```python" in p.read_text("utf-8")], ids=str)
def test_python_examples_run_in_the_example_project(site, page):
    for name, target in (("home", site.home), ("project", site.cwd)):
        shutil.copytree(DOCS.parent / "examples" / name, target, dirs_exist_ok=True)
    for code in re.findall(r"(?s)```python\n(.*?)```", page.read_text(encoding="utf-8")):
        done = subprocess.run([sys.executable, "-c", code], cwd=site.cwd, env=site.env)
        assert done.returncode == 0


@pytest.mark.parametrize(("name", "model"), [("pydantic", "openai-chat:mock"), ("plain", "mock")])
def test_the_example_agents_load_a_skill(site, server, name, model):
    site.skill("notes", body="Lead with the gain.")
    site.env |= {"OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": "unused"}
    server.script = [[("skill", {"name": "notes"})]]
    command = [sys.executable, DOCS.parent / f"examples/{name}_agent.py", model, "Write notes"]
    assert subprocess.check_output(command, cwd=site.cwd, env=site.env, text=True) == "done\n"
    assert "Lead with the gain." in server.sent("tool")[0]
