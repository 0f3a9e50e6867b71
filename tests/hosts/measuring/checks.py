"""What every measurement is held to."""

import os
import random

import pytest

from skillyard.features.cost.measure import measure
from skillyard.features.overview import overview
from tests.hosts.measuring.set_ups import request_size

TOLERANCE = 0.05
SENTENCE = "check the build before you ship and tell the team what changed in each release"


def each(set_ups):
    return pytest.mark.parametrize("set_up", set_ups, ids=lambda set_up: set_up.id)


def prose(characters):
    words = random.Random(characters).choices(SENTENCE.split(), k=characters)
    return " ".join(words)[: characters - 1] + "."


def measured(site, **options):
    """Also checks that no file has changed, and that no process is left."""
    before = site.contents()
    workspace = site.workspace()
    result = measure(workspace, overview(workspace), **options)
    after = site.contents()
    assert [path for path in before | after if before.get(path) != after.get(path)] == []
    assert processes_in(site) == []
    return result


def processes_in(site):
    found = []
    for pid in filter(str.isdigit, os.listdir("/proc") if os.path.isdir("/proc") else []):
        try:
            if os.readlink(f"/proc/{pid}/cwd").startswith(str(site.root)):
                found.append(pid)
        except OSError:
            continue
    return found


def sizes(result, kind):
    return [item.characters for item in result.overview.items if item.kind == kind]


def size_of(result, kind, ending):
    items = result.overview.items
    [size] = [item.characters for item in items if item.kind == kind and item.id.endswith(ending)]
    return size


def growth(host, fill):
    """The result after `fill`, once its growth has been held against that of the real request."""
    real_before = request_size(host.request())
    before = overview(host.site.workspace())
    fill()
    real = request_size(host.request()) - real_before
    result = measured(host.site)
    grown = result.overview.characters - before.characters
    print(f"{host.id}: {grown} of {real}; whole {result.characters} of {real_before + real}")
    assert grown == pytest.approx(real, rel=TOLERANCE)
    assert result.overview.complete, result.overview.diagnostics
    assert result.characters > result.overview.characters
    return result
