"""What must hold for every command that writes, under every host."""

import json
import re
import shutil
from functools import partial
from itertools import count, cycle

import pytest

from skillyard.hosts import HOSTS
from tests.contract.writers import HOMES, WRITERS, furnish
from tests.features.share.conftest import Upstream
from tests.support.forked import run_forked
from tests.support.site import codes, skill_text

AFTER_WRITING = ("restart", "host_not_asked")
STAMP = r"\d{8}-\d{6}-[0-9a-f]{6}"
TYPED = b"// typed meanwhile\n"
EVERY_PAIR = [(host, name) for host in HOSTS for name in WRITERS]
# These write each host's own config. The others write the same files under any host.
BY_HOST = ("disable", "enable", "connect", "disconnect", "add_behind_a_guard")
PAIRS_THAT_DIFFER = [
    *((host, name) for host in HOSTS for name in BY_HOST),
    *zip(cycle(HOSTS), (name for name in WRITERS if name not in BY_HOST)),
]


def prepared(site, host, name):
    site.host = host
    furnish(site)
    return WRITERS[name](site)


def everything(site):
    """Every file, Skillyard's own records too. A cache may always be written."""
    files = (path for path in site.root.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files if ".cache" not in path.parts}


def in_place(site):
    """What hosts and users see, without what a killed change had only staged."""
    return {path: data for path, data in site.contents().items() if ".skillyard-" not in str(path)}


def plan_of(answer):
    """An answer without what only a real run can say."""
    if "fixed" in answer:
        # The findings are of the files as they are, which only a real run has mended.
        return answer["fixed"], answer["diff"]
    notes = [note for note in answer["diagnostics"] if note["code"] not in AFTER_WRITING]
    plan = json.dumps(answer | {"changed": None, "diagnostics": notes})
    return json.loads(re.sub(STAMP, "STAMP", plan))


@pytest.fixture
def save(site, tmp_path_factory):
    """Copies the site as it is now, and gives a function that brings that back."""
    saved = tmp_path_factory.mktemp("saved") / "site"

    def restore():
        shutil.rmtree(site.root)
        shutil.copytree(saved, site.root)

    def save():
        shutil.copytree(site.root, saved)
        return restore

    return save


def test_every_host_has_its_fixtures():
    assert HOMES.keys() == HOSTS.keys()


@pytest.mark.parametrize(("host", "name"), EVERY_PAIR)
def test_a_dry_run_writes_nothing_and_says_what_the_real_run_does(site, host, name):
    words = prepared(site, host, name)
    before = everything(site)
    visible_before = in_place(site)
    dry = run_forked(site, *words, "--dry-run")
    assert everything(site) == before
    real = run_forked(site, *words)
    assert real["ok"], real
    assert in_place(site) != visible_before
    assert plan_of(dry) == plan_of(real)


@pytest.mark.parametrize("host", ["opencode-v1", "v3code"])
def test_a_dry_run_refuses_what_the_real_run_refuses(site, host):
    site.host = host
    site.write("CLAUDE.md", "Mine, and sent only while there is no AGENTS.md.")
    team = Upstream(site)
    team.commit({"AGENTS.md": "Team rule.", "commands/ship.md": "Ship it."})
    before = site.contents()
    dry = run_forked(site, "add", team.url, "--yes", "--dry-run")
    assert dry["error"]["code"] == "instructions_hidden"
    assert dry["error"]["message"].startswith(f"{site.path('AGENTS.md')} would hide")
    assert run_forked(site, "add", team.url, "--yes") == dry
    assert site.contents() == before


@pytest.mark.parametrize("host", ["opencode-v1", "opencode-v2", "v3code"])
def test_a_dry_run_shows_the_rule_that_ask_writes(site, host):
    site.host = host
    source = site.write("/source/a/SKILL.md", skill_text("a")).parent
    for words in (["add", source, "--yes"], ["new", "a"]):
        shown = site.run(*words, "--ask", "--dry-run").stdout
        assert '"a": "ask"' in shown


@pytest.mark.parametrize(("host", "name"), PAIRS_THAT_DIFFER)
def test_a_kill_at_each_step_loses_nothing(site, save, host, name):
    words = prepared(site, host, name)
    restore = save()
    before = in_place(site)
    run_forked(site, *words)
    after = in_place(site)
    recoveries = 0
    for step in count():
        restore()
        if run_forked(site, *words, at_step=step):
            break
        now = in_place(site)
        for path in before.keys() | now.keys():
            assert now.get(path) in (before.get(path), after.get(path)), (step, path)
        if now == after:
            # A second `rollback` would go back further, so something else has to clear up.
            run_forked(site, "enable", "nothing", "--project")
        if in_place(site) != after:
            recoveries += "recovered" in codes(run_forked(site, *words))
        assert in_place(site) == after, step
    assert recoveries


def type_into(path):
    with open(path, "ab") as file:
        file.write(TYPED)


@pytest.mark.parametrize("name", ["disable", "fix", "update", "remove", "sync"])
def test_an_edit_made_while_a_change_is_prepared_is_kept(site, save, name):
    words = prepared(site, "opencode-v1", name)
    restore = save()
    before = in_place(site)
    run_forked(site, *words)
    after = in_place(site)
    replaced = [path for path in before if before[path] != after.get(path)]
    path = max(path for path in replaced if path.name != "skillyard.lock")
    for step in count():
        restore()
        run_forked(site, *words, at_step=step + 1)
        # The last step is left out: no system can look at a file and replace it in one move.
        if in_place(site).get(path) != before[path]:
            break
        restore()
        run_forked(site, *words, at_step=step, action=partial(type_into, path))
        assert any(TYPED in data for data in everything(site).values()), step
    assert step > 1
