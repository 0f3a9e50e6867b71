import json
import shutil

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from skillyard import Toolbox, search


@pytest.fixture
def library(site):
    site.skill("charts", description="Use when plotting data.", body="Prefer matplotlib.")
    site.skill("slides", description="Use for talks. Do not use for plotting data.")
    site.skill("fanyi", description="把文档翻译成中文")
    site.skill("gijiroku", description="会議の議事録を作成する")
    return site


def ids(site, query, *flags):
    return [match["id"] for match in site.json("search", query, *flags)["results"]]


@pytest.mark.parametrize(
    ("query", "id"),
    [
        ("plot my data", "charts"),
        ("MATPLOTLIB", "charts"),
        ("请翻译", "fanyi"),
        ("議事録", "gijiroku"),
    ],
)
def test_the_best_match_comes_first(library, query, id):
    assert ids(library, query, "--limit", "1") == [id]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(st.text(st.characters() | st.sampled_from('"():*\\\ud800')))
def test_any_text_is_a_query(library, text):
    assert "charts" in [match.id for match in search(library.workspace(), f"matplotlib {text}")]


def test_the_index_follows_the_files_and_survives_damage(library):
    library.starts_processes = True  # Windows lets nobody write a file that is still mapped.
    assert ids(library, "matplotlib") == ["charts"]
    library.skill("slides", body="Embed matplotlib figures.")
    shutil.rmtree(library.path(".agents/skills/charts"))
    assert ids(library, "matplotlib") == ["slides"]
    for pattern in ("*.term", "meta.json", "stamps"):
        for path in library.path("~/.cache/skillyard/search").rglob(pattern):
            path.write_bytes(b"x")
        assert ids(library, "matplotlib") == ["slides"]


@pytest.mark.parametrize("room", [0, 100, 500])
@pytest.mark.unmeasured
def test_search_answers_when_the_cache_is_full(library, room):
    resource = pytest.importorskip("resource")

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    answer = library.json("search", "matplotlib", preexec_fn=limit_file_size)
    assert [match["id"] for match in answer["results"]] == ["charts"]
    assert not list(library.path("~/.cache/skillyard/search").rglob("meta.json"))


def test_a_line_in_gives_an_object_out(library):
    lines = library.run(
        "search", "-", "--json", input="talks\n\nmatplotlib\r\n"
    ).stdout.splitlines()
    found = [[match["id"] for match in json.loads(line)["results"]] for line in lines]
    assert found == [["slides"], [], ["charts"]]


def test_what_is_hidden_from_the_model_stays_hidden(site):
    site.skill("open", body="zebra")
    for number in range(12):
        site.skill(f"denied-{number}", body="zebra zebra")
    site.write(".agents/skills/quiet/SKILL.md", "---\nname: quiet\n---\nzebra")
    site.link(".agents/skills/outside", site.skill("outside", root="/else", body="zebra").parent)
    site.write("opencode.json", {"permission": {"skill": {"denied-*": "deny"}}})
    assert set(ids(site, "zebra")) == {"open", "quiet", "outside"}
    found = Toolbox(site.workspace()).call("skill_search", {"query": "zebra"}).text
    assert (found.count("<name>"), "<name>open<" in found) == (1, True)


def test_over_the_budget_the_catalog_gives_way(library):
    assert "plotting" in Toolbox(library.workspace()).prompt()
    library.write("~/.config/skillyard/config.toml", 'catalog_tokens = 10\npin = ["fanyi"]')
    prompt = Toolbox(library.workspace()).prompt()
    assert [word in prompt for word in ("plotting", "skill_search", "fanyi")] == [False, True, True]


def test_offline_tests_are_hints(library):
    queries = [{"query": "plotting data", "should_trigger": False}]
    library.write(".agents/skills/slides/evals/eval_queries.json", queries)
    (hint,) = library.json("test", "--offline")["hints"]
    assert (hint["rank"], hint["rival"]) == (2, "charts")
    assert "pass" not in library.run("test", "--offline").stdout


def test_search_answers_when_the_cache_cannot_be_written(library):
    # A file in the folder's place stops root too, which a missing write bit does not.
    library.write("~/.cache")
    assert ids(library, "matplotlib") == ["charts"]
