"""A revision reads like its checkout, and the working tree like its next commit."""

import os
import random
import shutil
from contextlib import closing

import pytest

from skillyard.errors import FileError, LimitError
from skillyard.system.environment import Environment
from skillyard.system.files import DISK
from skillyard.system.git import Checkout
from skillyard.system.parallel import in_parallel
from skillyard.system.snapshots.comparing import Comparison
from skillyard.system.snapshots.repository import Repository
from skillyard.system.snapshots.revision import Revision
from skillyard.system.snapshots.working_tree import WorkingTree

NAMES = ["a", "b", "c d", "é", ":e", "f\ng", "*", "-h"]


@pytest.fixture
def repository(site):
    checkout = Checkout(str(site.cwd), Environment.capture(site.cwd, site.env))
    with closing(Repository(checkout)) as repository:
        yield repository


def commit(site, folder=None):
    site.git("add", "-A", cwd=folder)
    site.git("commit", "-qm", "next", "--allow-empty", cwd=folder)
    return site.git("rev-parse", "HEAD", cwd=folder)


def some_path(rng, names=NAMES):
    return "/".join(rng.choices(names, k=rng.randint(1, 3)))


def scatter(site, rng):
    for _ in range(25):
        path = site.cwd / some_path(rng)
        above = [folder for folder in path.parents if folder.is_relative_to(site.cwd)]
        if os.path.lexists(path) or any(f.is_symlink() or f.is_file() for f in above):
            continue
        if rng.random() < 0.4:
            start = rng.choice(["", "", "../", f"{site.cwd}/", f"{site.root}/outside/"])
            site.link(path, start + some_path(rng, [*NAMES, "..", "."]))
        else:
            site.write(path, rng.randbytes(rng.randint(0, 40))).chmod(rng.choice([0o644, 0o755]))


def answers(files, path):
    def attempt(question):
        try:
            return question(path)
        except FileError as error:
            return error.code in ("missing", "unreadable") or error.code
        except OSError:
            return "refused"

    def listing(folder):
        return sorted((e.name, e.path, e.is_symlink()) for e in files.entries(folder))

    return {
        "stat": (files.stat(path), files.stat(path, follow_links=False)),
        "real": files.exists(path) and files.realpath(path),
        "read": attempt(files.read),
        "link": attempt(files.readlink),
        "entries": attempt(listing),
    }


@pytest.mark.parametrize("seed", range(12))
def test_a_revision_reads_like_its_checkout(site, repository, seed):
    rng = random.Random(seed)
    site.write("/outside/a", "outside")
    site.link("/outside/b", site.cwd / "a")
    scatter(site, rng)
    first = commit(site)
    paths = [f"{site.cwd}/{some_path(rng, [*NAMES, '..', '.'])}" for _ in range(300)]
    paths += [str(path) for path in site.cwd.rglob("*") if ".git" not in path.parts]
    paths += [f"{site.root}/outside/b", str(site.cwd)]
    expected = [answers(DISK, path) for path in paths]
    runnable = {p for p in paths if DISK.stat(p, follow_links=False) == "file" and os.access(p, 1)}
    working = WorkingTree(repository, Revision(repository, first))
    assert [answers(working, path) for path in paths] == expected
    assert Comparison(Revision(repository, first), working).changed(str(site.cwd)) == []

    site.git("rm", "-rqf", ".")
    scatter(site, rng)
    commit(site)
    revision = Revision(repository, first)
    assert [answers(revision, path) for path in paths] == expected
    nodes = {path: revision.node(path) for path in paths}
    assert {path for path, node in nodes.items() if node and node.is_executable} == runnable


def test_the_working_tree_lacks_what_git_ignores(site, repository):
    site.write("tracked.log")
    first = commit(site)
    site.write(".gitignore", "*.log\n!kept.log\nbuilt/\n")
    for name in ("new.log", "kept.log", "built/a", "staged.log", "new/a"):
        site.write(name)
    site.git("add", "-f", "staged.log")
    files = WorkingTree(repository, Revision(repository, first))
    expected = [".git", ".gitignore", "kept.log", "new", "staged.log", "tracked.log"]
    assert files.names(str(site.cwd)) == expected
    assert not files.exists(str(site.path("built/a")))


def test_a_submodule_is_read_at_its_own_commit(site, repository):
    inner = site.repository("kit")
    path = str(site.write("kit/a", "old"))
    commit(site, inner)
    first = commit(site)
    site.write("kit/a", "new")
    commit(site, inner)
    revision = Revision(repository, first)
    assert revision.read(path) == b"old"
    assert revision.names(str(inner)) == [".git", "a"]
    assert Comparison(revision, WorkingTree(repository, revision)).changed(str(inner)) == [path]
    shutil.rmtree(inner)
    revision = Revision(repository, first)
    assert (revision.is_folder(str(inner)), revision.names(str(inner))) == (True, [])
    assert revision.absent == {str(inner)}


def test_a_large_file_is_refused_and_the_next_is_read(site, repository):
    large = str(site.write("large", b"x" * 3_000_000))
    small = str(site.write("small", "small"))
    revision = Revision(repository, commit(site))
    with pytest.raises(LimitError):
        revision.read(large, limit=10)
    assert revision.read(small) == b"small"


def test_forked_workers_each_ask_their_own_git(site, repository):
    paths = [str(site.write(f"{n}/file", str(n) * 5000)) for n in range(80)]
    revision = Revision(repository, commit(site))
    revision.read(paths[0])
    assert list(in_parallel(revision.read, paths)) == list(map(DISK.read, paths))


def test_a_repository_with_longer_ids_is_read(site):
    folder = site.path("/longer")
    folder.mkdir()
    site.git("init", "-q", "--object-format=sha256", cwd=folder)
    path = str(site.write("/longer/a/b", "text"))
    first = commit(site, folder)
    with closing(Repository(Checkout(str(folder), Environment.capture(folder, site.env)))) as git:
        revision = Revision(git, first)
        assert revision.read(path) == b"text"
        assert Comparison(revision, WorkingTree(git, revision)).changed(path) == []
