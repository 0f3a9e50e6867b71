"""The pages as they are written, which is what a browser without JavaScript gets."""

import re
import shlex
from html.parser import HTMLParser
from urllib.parse import unquote, urlsplit

import pytest

from skillyard import limits
from tests.features.publish.sample import LONG_NAME, PUBLISH, publish


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.path = path
        self.tags = []
        self.parts = []
        self.feed(path.read_text("utf-8"))
        self.text = " ".join("".join(self.parts).split())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        if tag in ("td", "dd", "li", "button"):
            self.parts.append(" ")

    def handle_data(self, data):
        self.parts.append(data)

    def values(self, *names):
        return [given[name] for _, given in self.tags for name in names if name in given]


def page_of(site, name):
    return Page(site.path(f"/www/catalog/{name}/index.html"))


def file_page(site, name, start):
    (path,) = site.path(f"/www/catalog/{name}").glob(f"{start}-*.html")
    return Page(path)


def test_every_link_and_anchor_leads_to_a_page_and_none_to_a_bundled_one(site):
    www = publish(site)
    pages = {path: Page(path) for path in (www / "index.html", *www.glob("catalog/*/*.html"))}
    reached = {www / "index.html"}
    for path, page in pages.items():
        assert not any(urlsplit(source).netloc for source in page.values("src"))
        for address in map(urlsplit, page.values("href", "src")):
            if address.scheme:
                assert address.scheme == "https" or address.geturl() == "data:,"
                continue
            target = (path.parent / unquote(address.path)).resolve() if address.path else path
            assert target.is_file()
            assert target in pages or target.suffix in (".css", ".js", ".gif", ".gz")
            assert not address.fragment or address.fragment in pages[target].values("id")
            reached.add(target)
    assert reached >= pages.keys()


def test_a_page_has_the_facts_of_its_skill(site):
    publish(site)
    text = page_of(site, "cv").text
    for fact in ("Licence MIT", "Résumé writer", "pandoc", "scripts/build.sh", "No findings"):
        assert fact in text
    assert "free of charge" in Page(site.path("/www/catalog/setup/licence.html")).text


def test_findings_are_shown_even_if_the_publisher_silences_them(site):
    site.write("~/.config/skillyard/config.toml", 'ignore = ["download_and_run"]')
    www = publish(site)
    assert "error SKILL.md:8 download_and_run" in page_of(site, "setup").text
    assert "setup 1 audit error" in Page(www / "index.html").text


@pytest.mark.parametrize("host", ["claude-code", "copilot"])
def test_the_tokens_are_those_that_the_host_then_has(site, server, host):
    publish(site)
    site.host = host
    site.json("add", server.url, "--skill", "cv", "--yes", "--global")
    title = site.workspace().host.title
    assert f"{title} Loads {site.skills()['cv']['tokens']} " in page_of(site, "cv").text


def test_a_host_that_drops_or_hides_a_skill_is_named_with_its_reason(site):
    site.skill("manual", root="skills")
    site.write("skills/manual/agents/openai.yaml", "policy:\n  allow_implicit_invocation: false\n")
    www = publish(site)
    assert "Copilot CLI Does not load 0 the description has 1,110" in page_of(site, LONG_NAME).text
    assert f"{LONG_NAME} Not for Copilot CLI" in Page(www / "index.html").text
    unlisted = re.findall(r"(\w+) Loads, unlisted", page_of(site, "manual").text)
    assert unlisted == ["Code", "Codex"]


def test_nothing_of_the_publishers_machine_is_in_the_site(site):
    site.write("~/.config/opencode/opencode.json", {"permission": {"skill": "deny"}})
    publish(site)
    assert "OpenCode v1 Loads" in page_of(site, "cv").text
    assert [p for p, data in site.contents("/www").items() if bytes(site.root) in data] == []


@pytest.mark.parametrize("place", ["server", "first index", "file"])
def test_add_shows_the_pages_version(site, server, place):
    www = publish(site)
    version = re.search(r"Version (\w{8}) ", page_of(site, "cv").text)[1]
    sources = {"server": server.url, "first index": f"{server.url}/.well-known/skills/"}
    done = site.run("add", sources.get(place, www.as_uri()), "--skill", "cv", "--yes")
    assert f"version {version}" in done.stdout


def test_a_second_command_adds_the_skills_that_it_names(site, server):
    publish(site, "--url", f"{server.url}/index.html")
    alone, command = re.findall(r"skillyard (add .*?) Copy", page_of(site, "review").text)
    assert (alone, command) == (f'add "{server.url}" --skill review', f"{alone} --skill cv")
    site.json(*shlex.split(command), "--yes")
    assert set(site.skills()) == {"review", "cv"}


def test_an_address_stays_text_in_a_shell_and_plain_http_is_explained(site):
    publish(site, "--url", 'http://intranet/our skills/$(id)`"!@x/')
    page = page_of(site, "cv")
    assert 'add "http://intranet/our%20skills/%24%28id%29%60%22%21%40x" --skill cv' in page.text
    assert ("p", {"class": "note", "id": "plain-http"}) in page.tags


@pytest.mark.parametrize("start", ["\ufeff", ""])
@pytest.mark.parametrize("line_end", ["\r\n", "\n"])
def test_a_file_reads_the_same_however_it_was_saved(site, start, line_end):
    site.skill("a", root="skills")
    site.write("skills/a/notes.md", start + "# Café\n\nOne\n".replace("\n", line_end))
    site.json(*PUBLISH)
    page = file_page(site, "a", "notes")
    assert page.text.endswith("Text Café One Source # Café One")
    assert page.values("id")[-3:] == ["L1", "L2", "L3"]


def test_control_characters_are_spelt_out(site):
    site.skill("a", root="skills", description='"Use when \\u202e turned."')
    site.write("skills/a/notes.txt", "safe \u202e efasnu \x1b[8m")
    site.json(*PUBLISH, "--accept-risk")
    assert r"safe \u202e efasnu \x1b[8m" in file_page(site, "a", "notes").text
    assert r"Use when \u202e turned." in page_of(site, "a").text


def test_a_page_says_when_it_shows_only_the_start(site):
    site.skill("a", root="skills")
    site.write("skills/a/data.csv", "1,2\n" * (limits.PAGE_CHARS // 4) + "last")
    site.json(*PUBLISH)
    text = file_page(site, "a", "data").text
    assert ("only the start" in text, text.endswith("last")) == (True, False)


def test_a_page_has_no_reader_that_its_file_lacks(site):
    site.skill("a", root="skills")
    site.write("skills/a/notes.md", "Closed.").chmod(0o600)
    site.json(*PUBLISH, umask=0o022)
    quoting = [path for path, data in site.contents("/www").items() if b"Closed." in data]
    assert [path.stat().st_mode & 0o777 for path in quoting] == [0o600] * 3
