"""What must hold across every command. Users' texts are words that occur nowhere else."""

import gzip
import os
import re
from collections import defaultdict
from pathlib import Path

from tests.contract.sequences.world import HOSTS, SEATS

_STATE = "/.local/state/skillyard/"
_CACHE = "/.cache/"


def read_tree(top):
    """Every file's bytes, apart from git's."""
    found = {}
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = [name for name in subfolders if not name.endswith(".git")]
        for name in names:
            found[Path(folder, name).as_posix()] = Path(folder, name).read_bytes()
    return found


def _below(files, top):
    return {path: data for path, data in files.items() if f"{path}/".startswith(f"{top}/")}


def _holds(files, word):
    return any(word.encode() in data for data in files.values())


def _verdicts(world):
    """The effect on each skill file, by seat and host."""
    found = {}
    for seat in SEATS:
        for host in HOSTS:
            for skill in world.site(seat, host).workspace().skills():
                found[seat, host, skill.location] = skill
    return found


class Snapshot:
    def __init__(self, world):
        self.files = read_tree(world.root)
        self.verdicts = _verdicts(world)


class Watch:
    """Knows what the users wrote, and judges each command by the snapshots around it."""

    def __init__(self, world):
        self._world = world
        # For each word, its file's name in a project.
        self.written = {}
        self.secrets = []
        # By seat: the words that a kill left in a journal, which recovery has to give back.
        self._owed = defaultdict(set)

    def require_nothing_lost(self, seat, before, after, outcome):
        project = self._world.projects[seat.project].as_posix()
        state = self._world.homes[seat.home].as_posix() + _STATE
        journals = _below(after.files, f"{state}changes")
        if outcome.was_killed:
            # It had no chance to say where it put things.
            kept = _below(after.files, f"{state}trash")
        else:
            kept = {}
            for path in re.findall(r"kept at (\S+)", outcome.said):
                kept |= _below(after.files, path)
        owed = self._owed.pop(seat, set())
        for word, name in self.written.items():
            path = f"{project}/{name}"
            if word not in owed and word.encode() not in before.files.get(path, b""):
                continue
            if word.encode() in after.files.get(path, b""):
                continue
            if (outcome.was_killed or word in owed) and _holds(journals, word):
                self._owed[seat].add(word)
            else:
                assert _holds(kept, word), f"{word} was lost from {path}"

    def forget(self, project):
        """The user has deleted this project, with all that was in it."""
        for seat in SEATS:
            if seat.project == project:
                self._owed.pop(seat, None)

    def require_nothing_leaked(self, before, after, outcome):
        assert not any(word in outcome.said for word in self.secrets), "a secret was shown"
        for path, data in after.files.items() - before.files.items():
            if path.endswith(".gz") and data.startswith(b"\x1f\x8b"):
                data = gzip.decompress(data)
            for word in self.secrets:
                assert word.encode() not in data, f"{word} was copied to {path}"

    def require_same_verdicts(self, before, after, is_asked):
        for key in before.verdicts.keys() & after.verdicts.keys():
            seat, _, _ = key
            old = before.verdicts[key]
            new = after.verdicts[key]
            is_same = old.effect == new.effect
            assert is_same or is_asked(seat, old), f"{key}: {old.effect} became {new.effect}"

    def require_others_untouched(self, seat, before, after):
        world = self._world
        others = [world.projects[1 - seat.project], world.homes[1 - seat.home], world.upstream]
        for top in map(Path.as_posix, others):
            old, new = (_below(snapshot.files, top) for snapshot in (before, after))
            changed = {path for path, _ in old.items() ^ new.items() if _CACHE not in path}
            assert not changed, f"someone else's files changed: {changed}"
