"""Random sequences of every writer, edits, pulls, clones, moves and kills.

For a longer search: `SEQUENCES=500 pytest tests/contract/test_sequences.py --hypothesis-seed 7`.
"""

import os
import re
import shutil
import tempfile
from collections import defaultdict
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule

from tests.contract.sequences import commands
from tests.contract.sequences.commands import UPSTREAM, installers, other_writers, skills
from tests.contract.sequences.invariants import Snapshot, Watch
from tests.contract.sequences.world import HOSTS, PRIVATE_FILES, SEATS, Seat, World

pytestmark = pytest.mark.skipif(os.name == "nt", reason="a kill needs fork and SIGKILL")
# Most steps share a seat, so that they build on each other.
seats = st.sampled_from([Seat(0, 0), Seat(0, 0), Seat(0, 0), Seat(1, 0), *SEATS])
projects = st.sampled_from([0, 0, 1])
# The first steps only fill the archive and the journal.
kill_steps = st.sampled_from([5, 4, 6, 3, 7, 8, 9, 10, 12, 14, 2, 1])
hosts = st.sampled_from(HOSTS)
releases = st.sampled_from(["name", "text", "file", "line ends", "note"])
EDITABLE = [
    ".agents/skills/a/SKILL.md",
    ".agents/skills/a/notes.md",
    ".agents/skills/a/extra.md",
    ".agents/skills/b/SKILL.md",
    ".agents/skills/mine/SKILL.md",
    ".claude/skills/a/SKILL.md",
    ".opencode/commands/ship.md",
    "AGENTS.md",
    "site/index.html",
]


class Sequences(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp(prefix="sequences-"))
        # The last command's snapshot, until a user changes something.
        self.snapshot = None
        # By home: the commands that were killed, which a later one may undo.
        self.killed = defaultdict(list)

    @initialize(is_ignored=st.booleans(), news=releases)
    def start(self, is_ignored, news):
        """Start with something to lose, leak and update, so that most commands have work."""
        self.world = World(self.root, is_ignored=is_ignored)
        self.watch = Watch(self.world)
        self.write(Seat(0, 0), HOSTS[0], ["add", UPSTREAM, "--yes"])
        self.use_git_or_move(0, "share")
        self.write(Seat(1, 0), HOSTS[0], ["install"])
        self.write(Seat(0, 0), HOSTS[0], ["disable", "a", "--project"])
        self.edit(0, EDITABLE[0], "end")
        for name in PRIVATE_FILES:
            self.keep_a_secret(0, "b", name)
        for what in ("text", news):
            self.world.release(what)

    def teardown(self):
        try:
            for home in list(self.killed):
                for project in (0, 1):
                    self.write(Seat(project, home), HOSTS[0], ["remove", "nothing"])
        finally:
            shutil.rmtree(self.root)

    # Skillyard

    @rule(seat=seats, host=hosts, words=installers)
    def install_something(self, seat, host, words):
        self.write(seat, host, words)

    @rule(seat=seats, host=hosts, words=other_writers)
    def write_something(self, seat, host, words):
        self.write(seat, host, words)

    @rule(seat=seats, host=hosts, words=installers | other_writers, step=kill_steps)
    def get_killed(self, seat, host, words, step):
        self.write(seat, host, words, step)

    def write(self, seat, host, words, kill_step=None):
        site = self.world.site(seat, host)
        line = [word.replace(UPSTREAM, self.world.upstream.as_uri()) for word in words]
        before = self.snapshot or Snapshot(self.world)
        if kill_step:
            outcome = commands.run_into_a_kill(site, line, kill_step)
        else:
            outcome = commands.run(site, line)
        after = self.snapshot = Snapshot(self.world)
        requests = [(seat, words)]
        if outcome.was_killed or " recovered " in outcome.said:
            requests += self.killed[seat.home]
        if outcome.was_killed:
            self.killed[seat.home].append((seat, words))

        def is_asked(where, skill):
            return any(_asks(*request, where, skill) for request in requests)

        self.watch.require_nothing_lost(seat, before, after, outcome)
        self.watch.require_nothing_leaked(before, after, outcome)
        self.watch.require_same_verdicts(before, after, is_asked)
        self.watch.require_others_untouched(seat, before, after)

    # The users

    @rule(project=projects, name=st.sampled_from(EDITABLE), line=st.sampled_from(["end", "v"]))
    def edit(self, project, name, line):
        """Add a line, or add to the one that the source changes too."""
        path = self.world.projects[project] / name
        if not path.exists() and (name.endswith("SKILL.md") or not path.parent.exists()):
            return
        word = self.world.unique("mine")
        text = path.read_text() if path.exists() else ""
        edited = re.sub(r"(?m)^v\S+", rf"\g<0> {word}", text) if line == "v" else text
        path.write_text(edited if edited != text else f"{text}{word}\n")
        self.watch.written[word] = name
        self.snapshot = None

    @rule(project=projects, skill=skills, name=st.sampled_from(PRIVATE_FILES))
    def keep_a_secret(self, project, skill, name):
        word = self.world.unique("secret")
        self.watch.secrets.append(word)
        self.watch.written[word] = f".agents/skills/{skill}/{name}"
        for skills_folder in (self.world.projects[project] / ".agents", self.world.upstream):
            if (folder := skills_folder / "skills" / skill).exists():
                (folder / name).write_text(f"{word}\n")
        self.snapshot = None

    @rule(project=projects, skill=skills)
    def leave_something_to_fix(self, project, skill):
        path = self.world.projects[project] / f".agents/skills/{skill}/SKILL.md"
        if path.exists():
            path.write_text(path.read_text().replace("description: About", "description: Use: for"))
        self.snapshot = None

    @rule(project=projects, what=st.sampled_from(["share", "share", "clone", "move", "branch"]))
    def use_git_or_move(self, project, what):
        folder = self.world.projects[project]
        if what == "share":
            self.world.share(project)
            self.world.share(1 - project)
        elif what == "clone":
            self.world.clone(project)
            self.watch.forget(project)
        elif what == "move":
            self.world.move(project)
        else:
            self.world.commit(folder)
            if not self.world.git(folder, "checkout", "-q", "-"):
                self.world.git(folder, "checkout", "-qb", "feature")
        self.snapshot = None

    # The source

    @rule(what=releases, then=seats | st.none())
    def release(self, what, then):
        self.world.release(what)
        self.snapshot = None
        if then:
            self.write(then, HOSTS[0], ["update", "--yes"])


def _asks(seat, words, where, skill):
    """Whether this command, run at `seat`, asks to move the verdict on a skill as seen `where`."""
    verb, *arguments = words
    is_switch = verb in ("disable", "enable")
    is_global = "--project" not in arguments if is_switch else "--global" in arguments
    is_reached = where.home == seat.home if is_global else where.project == seat.project
    if not is_reached:
        return False
    names = {skill.id, Path(skill.location).parent.name}
    # Hosts know a renamed skill by its folder or by its name.
    names |= {f"{name}-renamed" for name in names}
    if is_switch or verb in ("remove", "rollback"):
        return not names.isdisjoint(arguments)
    return "--ask" in arguments


TestSequences = Sequences.TestCase
TestSequences.settings = settings(
    max_examples=int(os.environ.get("SEQUENCES", "8")),
    derandomize="SEQUENCES" not in os.environ,
    stateful_step_count=25,
    suppress_health_check=list(HealthCheck),
)
