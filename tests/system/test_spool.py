"""Files that do not fit in memory come back from the disk as they were."""

import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from operator import attrgetter
from random import Random

import pytest

from skillyard import add, publish
from skillyard.formats.bundle import File
from skillyard.system import spool
from skillyard.system.parallel import in_parallel
from skillyard.system.spool import Spool


@pytest.fixture
def little_memory(monkeypatch):
    monkeypatch.setattr(spool, "_BYTES_IN_MEMORY", 100)


def random_files(seed):
    random = Random(seed)
    sizes = random.choices([0, 1, 60, 9_000], k=200)
    return [File(random.randbytes(size), random.random() < 0.5, 0o700) for size in sizes]


@pytest.mark.parametrize("seed", range(3))
def test_files_come_back_whole_in_threads_and_workers(little_memory, seed):
    files = random_files(seed)
    with ThreadPoolExecutor(4) as pool:
        kept = list(pool.map(Spool().keep, files))
    facts = attrgetter("data", "size", "is_executable", "mask")
    expected = list(map(facts, files))
    assert list(in_parallel(facts, kept)) == expected
    assert list(map(facts, pickle.loads(pickle.dumps(kept)))) == expected


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


def test_a_site_is_the_same_with_little_memory(site, request):
    for name in "abc":
        site.skill(name, "skills", body=f"Read [this](notes.md) about {name}.")
        site.write(f"skills/{name}/notes.md", f"# Notes on {name}\r\n" * 20)
    publish(site.workspace(), "skills", "roomy")
    request.getfixturevalue("little_memory")
    publish(site.workspace(), "skills", "tight")
    assert contents(site.path("tight")) == contents(site.path("roomy"))


@pytest.mark.parametrize(
    "copy",
    [
        lambda workspace: add(workspace, "./skills", yes=True),
        lambda workspace: publish(workspace, "skills", "out"),
    ],
    ids=["add", "publish"],
)
def test_a_large_source_is_not_held_in_memory(site, copy):
    megabytes = 100
    picture = b"\x89PNG\0" + bytes(2**20)
    for number in range(megabytes):
        site.skill(f"s{number}", "skills")
        site.path(f"skills/s{number}/picture.png").write_bytes(picture)
    tracemalloc.start()
    try:
        shared = copy(site.workspace())
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert len(shared.items) == megabytes
    assert peak < megabytes * 2**20 / 2
