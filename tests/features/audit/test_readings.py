"""A later audit reviews only the files that changed, and gives what a first one would."""

import os
import shutil
from pathlib import Path
from random import Random

import pytest

from skillyard import run_audit
from skillyard.features.audit import readings
from tests.features.audit.examples import FIRING, PIPED, TOKEN


@pytest.fixture
def reviewed(monkeypatch):
    """The name of each file that is reviewed."""
    names = []
    read_contents = readings.read_contents

    def watched(collector, root, path, data):
        names.append(os.path.basename(path))
        read_contents(collector, root, path, data)

    monkeypatch.setattr(readings, "read_contents", watched)
    return names


def audit(site, **options):
    return list(run_audit(site.workspace(), site.path("item"), **options))


def test_only_the_edited_file_is_reviewed_again(site, reviewed):
    site.write("item/a.sh", PIPED)
    site.write("item/b.sh", "ls")
    first = audit(site)
    reviewed.clear()
    assert audit(site) == first
    site.write("item/b.sh", "pwd")
    audit(site)
    assert reviewed == ["b.sh"]


def test_an_edit_of_the_same_size_and_time_is_noticed(site):
    path = site.write("item/a.sh", "ls".ljust(len(PIPED)))
    before = path.stat()
    assert not audit(site)[0].findings
    site.write("item/a.sh", PIPED)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert audit(site)[0].findings


def test_a_finding_that_was_ignored_once_is_not_lost(site):
    site.write("item/a.sh", PIPED)
    assert not audit(site, ignore=FIRING)[0].findings
    assert audit(site)[0].findings


def test_no_secret_goes_into_the_cache(site):
    site.write("item/a.sh", f"deploy --token {TOKEN}")
    audit(site)
    kept = b"".join(map(Path.read_bytes, site.path("~/.cache/skillyard/parsed").iterdir()))
    assert b"embedded_secret" in kept
    assert TOKEN.encode() not in kept


@pytest.mark.parametrize("seed", range(3))
def test_after_any_edits_the_answer_is_that_of_a_first_audit(site, seed):
    random = Random(seed)
    examples = [example for group in FIRING.values() for example in group]
    for _ in range(8):
        for name, text in random.sample(examples, 3):
            site.write(f"item/{name}", text)
        random.choice([path for path in site.path("item").rglob("*") if path.is_file()]).unlink()
        later = audit(site)
        shutil.rmtree(site.path("~/.cache/skillyard"), ignore_errors=True)
        assert later == audit(site)
