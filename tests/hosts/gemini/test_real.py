"""Skillyard's answers against the first request of the real Gemini CLI."""

import pytest

from tests.hosts.drivers.gemini import Gemini
from tests.hosts.drivers.headless import all_text
from tests.hosts.drivers.opencode import HostError
from tests.hosts.gemini import generator
from tests.hosts.gemini.building import (
    EXTENSIONS,
    USER,
    answer,
    extension,
    extensions_on,
    ids_sent,
    untrusted_folder,
    update,
)
from tests.hosts.gemini.scenes import SCENES
from tests.support.parts import server_entry

pytestmark = pytest.mark.hosts
# These run hooks or servers, or shrink the host's own prompt, which no total covers.
UNSIZED = (
    "hook_rules",
    "server_rules",
    "allow_lists_with_nothing_in_common",
    "hooks_and_subagents_off",
    "tool_excluded_by_an_extension",
    "tool_denied_by_a_policy",
)


@pytest.fixture
def driver(site, server):
    driver = Gemini(site, server).offer()
    generator.without_folder_tree(site)
    return driver


def sizes(driver, listing):
    """The request's characters and bytes, and what Skillyard counts."""
    text = driver.ask_again()
    return len(text), len(text.encode()), listing["characters"], listing["tokens"]


def assert_same_growth(before, after):
    characters, size, counted, tokens = (new - old for old, new in zip(before, after, strict=True))
    assert counted == pytest.approx(characters, rel=0.03, abs=4)
    assert tokens == pytest.approx(size / 4, rel=0.03, abs=4)


@pytest.mark.parametrize("name", SCENES)
def test_a_scene(site, driver, name):
    if name == "newer_model":
        site.env["GEMINI_MODEL"] = "pro"
    before = None if name in UNSIZED else sizes(driver, answer(site))
    expected = SCENES[name](site)
    after = sizes(driver, answer(site))
    assert driver.ids() == {kind: sorted(ids) for kind, ids in expected.items()}
    if before:
        assert_same_growth(before, after)


@pytest.mark.parametrize(("seed", "with_running_parts"), [(2, False), (3, True)])
def test_a_random_setup(site, driver, seed, with_running_parts):
    site.env["GEMINI_MODEL"] = "pro" if seed % 2 else "gemini-2.5-pro"
    before = sizes(driver, site.json("cost"))
    generator.build(site, driver, seed, with_running_parts)
    after = sizes(driver, site.json("cost"))
    listing = site.json("list")
    assert ids_sent(listing) == driver.ids()
    assert extensions_on(listing) == driver.extensions()
    assert listing["complete"] != with_running_parts
    if not with_running_parts:
        assert_same_growth(before, after)


def test_two_extensions_of_one_name_stop_the_host(site, driver):
    extension(site, "kit")
    extension(site, "kit", f"{EXTENSIONS}/copy")
    with pytest.raises(HostError, match="kit already was loaded"):
        driver.turn()


def test_which_tools_bring_the_files_below(site, driver):
    update(site, USER, context={"fileName": "AGENTS.md"})
    site.write(".gitignore", "ignored/\n")
    for folder in ("read", "read/deep", "listed", "listed/deep", "found", "ignored"):
        site.write(f"{folder}/GEMINI.md", f"MARK-{folder} @more.md")
        site.write(f"{folder}/file.txt", "needle")
    site.write("read/AGENTS.md", "MARK-named")
    site.write("read/more.md", "MARK-imported")
    calls = [
        ("read_file", {"file_path": "read/deep/file.txt"}),
        ("list_directory", {"dir_path": "listed"}),
        ("list_directory", {"dir_path": "ignored"}),
        ("glob", {"pattern": "found/*.txt"}),
        ("grep_search", {"pattern": "needle", "dir_path": "found"}),
    ]
    first, *_, last = map(all_text, driver.turn(calls))
    assert "MARK-" not in first
    marks = sorted(word for word in last.split() if word.startswith("MARK-"))
    arrived = ["ignored", "imported", "listed", "named", "read", "read/deep"]
    assert marks == [f"MARK-{name}" for name in arrived]


def test_an_untrusted_folder_runs_only_at_a_terminal(site, driver):
    expected = untrusted_folder(site)
    with pytest.raises(HostError, match="not running in a trusted directory"):
        driver.turn()
    driver.ask_at_terminal()
    assert driver.ids() == expected


def test_only_a_terminal_gets_the_tools_of_a_server_without_trust(site, driver):
    servers = {"plain": server_entry("plain"), "trusted": server_entry("trusted") | {"trust": True}}
    update(site, USER, mcpServers=servers)
    assert "mcp_trusted_find_0" in driver.shown
    assert "mcp_plain_find_0" not in driver.shown
    assert "mcp_plain_find_0" in driver.ask_at_terminal()
    assert "(Available: 'skill-creator'" in driver.shown
