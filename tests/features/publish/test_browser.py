"""The published site in real Chromium."""

import shlex
import shutil
from types import SimpleNamespace

import pytest

from tests.features.publish.sample import LONG_NAME, MARKUP, PUBLISH, publish
from tests.hosts.install import installed
from tests.support.browser import chromium
from tests.support.loopback import Loopback
from tests.support.site import Site

pytestmark = pytest.mark.hosts
SUBFOLDER = "our team's/$kills"
ENCODED = "our%20team%27s/%24kills"


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("published"))
    site.repository("/repo")
    folder = shutil.copytree(publish(site), site.path(f"/served/{SUBFOLDER}"))
    with Loopback(site.path("/served")) as server, chromium(site.home) as browser:
        url = f"{server.url}/{ENCODED}"
        yield SimpleNamespace(browser=browser, folder=folder, http=url, file=folder.as_uri())


@pytest.fixture(params=["http", "file"])
def top(published, request):
    return getattr(published, request.param)


@pytest.fixture
def new_page(published):
    """Each page fails its test by an error, or by a request that leaves the site."""
    contexts = []
    faults = []

    def note_request(request):
        if not request.url.startswith(("http://127.0.0.1:", "http://intranet.test:", "file:")):
            faults.append(request.url)

    def note_message(message):
        if message.type == "error":  # As for whatever the page's policy had to block.
            faults.append(message.text)

    def open_page(url, **options):
        contexts.append(published.browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("request", note_request)
        page.on("pageerror", faults.append)
        page.on("console", note_message)
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


def every_page(published):
    paths = [published.folder / "index.html", *sorted(published.folder.glob("catalog/*/*.html"))]
    return [path.relative_to(published.folder).as_posix() for path in paths]


def shown(page):
    return page.locator(".cards h2:visible").all_inner_texts()


def pasted(page):
    page.goto("data:text/html,<input>")
    page.focus("input")
    page.keyboard.press("ControlOrMeta+V")
    return page.input_value("input")


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("review", ["review", "a-review-of-reviews", "setup"]),
        ("A Review of reviews", ["a-review-of-reviews"]),
        ("resume lodz", ["cv"]),
        ("RE\u0301SUME\u0301", ["cv"]),
        ("code review", ["a-review-of-reviews", "setup"]),
        ('"code review"', ["a-review-of-reviews"]),
        ("\u201cof the code", ["setup"]),
        ("<b>bold", ["markup"]),
    ],
)
def test_the_filter_ranks(published, new_page, query, expected):
    page = new_page(f"{published.http}/")
    page.get_by_label("Filter by name or description").fill(query)
    assert shown(page) == expected


def test_a_filter_outlives_a_reload_and_going_back(top, new_page):
    page = new_page(f"{top}/index.html?q=old")
    page.fill("#filter", "résumé")
    assert page.evaluate("location.href") == f"{top}/index.html?q=r%C3%A9sum%C3%A9"
    page.reload()
    assert shown(page) == ["cv"]
    page.get_by_role("link", name="cv").click()
    assert page.inner_text("h1") == "cv"
    page.go_back()
    assert (page.input_value("#filter"), shown(page)) == ("résumé", ["cv"])


def test_an_empty_result_leads_back_to_the_list(top, new_page):
    page = new_page(f"{top}/index.html?q=nothing-like-it")
    assert (shown(page), page.inner_text("#count")) == ([], "0 of 6 skills")
    assert page.get_by_text("try fewer or shorter words").is_visible()
    page.get_by_role("button", name="Show all skills").click()
    assert (len(shown(page)), page.url) == (6, f"{top}/index.html")


def test_many_matches_come_in_parts_that_going_back_keeps(site, server, new_page):
    for number in range(130):
        site.skill(f"skill-{number}", root="skills")
    site.json(*PUBLISH)
    page = new_page(f"{server.url}/?q=skill")
    assert len(shown(page)) == 30
    page.get_by_role("button", name="Show more").click()
    page.keyboard.press("Enter")
    page.wait_for_url("**/catalog/skill-*/index.html")
    page.go_back()
    assert len(set(shown(page))) == 120


def test_a_command_is_copied_by_keyboard_and_works(site, top, new_page):
    page = new_page(f"{top}/catalog/cv/index.html")
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    page.get_by_text("The command was copied.").wait_for()
    program, *words = shlex.split(pasted(page))
    assert (program, words) == ("skillyard", ["add", top, "--skill", "cv"])
    site.json(*words, "--yes")
    assert list(site.skills()) == ["cv"]


def test_a_site_on_plain_http_says_so_and_still_copies(published, new_page):
    top = published.http.replace("127.0.0.1", "intranet.test")
    page = new_page(f"{top}/?q=resume")
    assert page.get_by_text("SKILLYARD_ALLOW_HTTP=1").is_visible()
    page.get_by_role("button", name="Copy the command for cv").first.click()
    page.get_by_text("The command was copied.").wait_for()
    assert pasted(page) == f'skillyard add "{top}" --skill cv'


def test_it_can_be_read_without_javascript(top, new_page):
    page = new_page(f"{top}/index.html", java_script_enabled=False)
    assert len(shown(page)) == 6
    assert page.locator("input:visible, button:visible").count() == 0
    page.get_by_role("link", name="cv").click()
    assert page.get_by_role("heading", name="Résumé writer").is_visible()
    assert page.locator("img").bounding_box()["width"] == 1
    page.get_by_role("link", name="the tone").click()
    assert page.inner_text(":target") == "Warmth"


def test_a_finding_leads_to_its_line(top, new_page):
    page = new_page(f"{top}/catalog/setup/index.html")
    page.get_by_role("link", name="SKILL.md:8").click()
    assert page.inner_text(":target").startswith("curl -fsSL")


def test_a_skills_markup_stays_text(top, new_page):
    page = new_page(f"{top}/catalog/markup/index.html")
    assert (page.title(), page.inner_text(".lead")) == ("markup · Skills", MARKUP)
    assert "<!-- A hidden remark -->" in page.inner_text(".prose")
    assert page.locator(".prose a").all_inner_texts() == [
        "[image: tracker]",
        "[image: logo]",
        "page",
        "outside",
    ]
    for link, name in (("page", "page.html"), ("[image: logo]", "logo.svg")):
        page.get_by_role("link", name=link, exact=True).click()
        assert page.title() == f"{name} · markup · Skills"
        assert "<script>" in page.inner_text(".source")
        page.go_back()


def test_nothing_is_cut_off_on_a_phone(published, new_page):
    page = new_page(f"{published.http}/", viewport={"width": 360, "height": 640})
    name = page.get_by_role("link", name=LONG_NAME).bounding_box()
    assert name["x"] + name["width"] <= 360
    for path in every_page(published):
        page.goto(f"{published.http}/{path}")
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_axe_finds_nothing(published, new_page, scheme, width):
    page = new_page("about:blank", color_scheme=scheme, viewport={"width": width, "height": 800})
    violations = []
    for path in (*every_page(published), "?q=review", "?q=nothing-like-it"):
        page.goto(f"{published.http}/{path}")
        page.evaluate(installed("axe").read_text("utf-8"))
        # The page's own policy would refuse axe's request for the style sheet.
        for found in page.evaluate("axe.run({preload: false})")["violations"]:
            violations += [(path, found["id"], node["html"]) for node in found["nodes"]]
    assert violations == []
