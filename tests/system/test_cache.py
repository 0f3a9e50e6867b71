import os
import shutil
import time
from random import Random

from skillyard.system import cache
from skillyard.system.cache import Cache
from tests.support.site import skill_text


def descriptions(site, **options):
    return {s.id: s.description for s in site.workspace(**options).skills() if not s.builtin}


def warm(site):
    time.sleep(0.05)  # A file this young is never trusted to the cache.
    descriptions(site)
    return descriptions(site)


def test_an_edit_of_the_same_size_and_time_is_noticed(site):
    path = site.skill("a", description="one")
    before = path.stat()
    assert warm(site) == {"a": "one"}
    site.skill("a", description="two")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert descriptions(site) == {"a": "two"}


def test_a_link_that_comes_alive_is_noticed(site):
    site.link(".agents/skills/a", site.path("/store/a"))
    assert warm(site) == {}
    site.skill("a", "/store")
    assert descriptions(site, trust=True) == {"a": "About a."}


def test_a_damaged_or_unwritable_cache_is_harmless(site):
    site.skill("a")
    expected = warm(site)
    [file] = site.path("~/.cache/skillyard/parsed").iterdir()
    file.write_bytes(file.read_bytes().replace(b"About", b"Wrong"))
    assert descriptions(site) == expected
    shutil.rmtree(site.path("~/.cache"))
    site.write("~/.cache", "a file in the way")
    assert descriptions(site) == expected


def test_the_cache_never_changes_an_answer(either):
    random = Random(1)
    for step in range(60):
        folder = "/".join(random.choices("abc", k=random.randint(1, 3)))
        if random.random() < 0.3:
            shutil.rmtree(either.path(f".agents/skills/{folder}"), ignore_errors=True)
        else:
            name = random.choice(["SKILL.md", "SKILL.md", "notes.md"])
            either.write(f".agents/skills/{folder}/{name}", skill_text(folder[-1], f"v{step:02}"))
        fresh = either.env | {"XDG_CACHE_HOME": str(either.root / f"cache-{step}")}
        assert (warm(either) if step % 4 == 0 else descriptions(either)) == descriptions(
            either, env=fresh
        )


def test_another_version_does_not_use_the_entry(site, monkeypatch):
    def remembered(value):
        return cache.Cache(str(site.path("/cache"))).remembered("topic", lambda *_: value)

    assert (remembered("first"), remembered("second")) == ("first", "first")
    monkeypatch.setattr(cache, "__version__", "next")
    assert remembered("third") == "third"


def test_the_cache_does_not_grow_without_end(tmp_path, monkeypatch):
    monkeypatch.setattr("skillyard.limits.CACHE_FILES", 20)
    for number in range(400):
        Cache(str(tmp_path)).remembered(f"topic {number}", lambda stamps, earlier: 1)
    assert len(list(tmp_path.iterdir())) < 100
