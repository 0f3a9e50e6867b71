from pathlib import Path

from skillyard.hosts.shared.measuring.mirror import mirror


def test_what_a_host_writes_does_not_reach_the_users_folder(site):
    for name in (".state", "login.json", "skills/a", "chats/one", "chats/memory/m", "cache/c"):
        site.write(f"~/host/{name}", "own")
    site.link("~/host/dangling", "nowhere")
    before = site.contents("~/")
    options = {"left_out": ["login*", "chats"], "kept": ["chats/mem*"], "copied": ["cache"]}
    folder = Path(mirror(str(site.path("~/host")), str(site.path("/likeness")), **options))
    assert sorted(path.name for path in folder.iterdir()) == [".state", "cache", "chats", "skills"]
    for name in (".state", "skills/a", "chats/memory/m", "cache/c"):
        assert (folder / name).read_text() == "own"
    for name in (".state", "chats/one", "cache/c", "new"):
        (folder / name).write_text("changed")
    assert site.contents("~/") == before


def test_a_host_that_never_ran_gets_an_empty_folder(site):
    folder = mirror(str(site.path("~/none")), str(site.path("/likeness")), copied=["cache"])
    assert list(Path(folder).iterdir()) == []
