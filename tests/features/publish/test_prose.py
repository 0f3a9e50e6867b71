from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillyard.features.publish.prose import Targets, rendered

TARGETS = Targets({"docs/a.md": "a.html", "b.md": "b.html"}.get, {"docs/p.png": "P"}.get)
PIECES = [
    *"<>[]()!`\"'&#*|:\\\n ",
    *("<script>", "<a href=", "<!--", "](", "![", "```", "\n\n", "|-|\n", "&#106;", "&colon;"),
    *("javascript:", "data:", "//x.test", "https://x.test", "a.md", "p.png", " onload=x", "]: "),
    *("[a](", "![a](", "<vscode:open>"),
]
TAGS = (
    "a blockquote br code em h3 h4 h5 h6 hr img li ol p pre s strong table tbody td th thead tr ul"
)
ATTRIBUTES = "alt class href id src start tabindex title"


def html(text):
    return str(rendered(text, "docs/index.md", TARGETS)).strip()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[a](a.md#Top)", '<a href="a.html#text-top">a</a>'),
        ("[b](../b.md) [b](b.md)", '<a href="b.html">b</a> <a href="b.html">b</a>'),
        ("`a.md` `c.md`", '<a href="a.html"><code>a.md</code></a> <code>c.md</code>'),
        ("[`a.md`](b.md)", '<a href="b.html"><code>a.md</code></a>'),
        ("[gone](c.md) [top](/x) [app](ms-word:open)", "gone (c.md) top (/x) app (ms-word:open)"),
        ("[a](a.md#L2-L4)", '<a href="a.html#L2">a</a>'),
        ("![dot](p.png)", '<img src="P" alt="dot" />'),
        ("![ci](https://x.test/b.png)", '<a href="https://x.test/b.png">[image: ci]</a>'),
        ("[![ci](https://x.test/b.png)](b.md)", '<a href="b.html">[image: ci]</a>'),
        ("a <!-- b -->", "a &lt;!-- b --&gt;"),
    ],
)
def test_links_and_images(text, expected):
    assert html(text) == f"<p>{expected}</p>"


def test_headings_skip_no_level_and_have_distinct_ids():
    assert html("## A `b`\n#### C\n# C").split("\n") == [
        '<h3 id="text-a-b">A <code>b</code></h3>',
        '<h4 id="text-c">C</h4>',
        '<h3 id="text-c-1">C</h3>',
    ]


@pytest.mark.parametrize(
    "text",
    [
        "[//]: # (needle)",
        "[^1]: needle",
        "| a |\n|---|\n| b | needle |",
        "> a | b\n> ---|---\n> c | d | needle",
        "".join(f"{'  ' * depth}- item\n" for depth in range(30)) + "\nneedle",
        "".join(f"{'  ' * depth}- item\n" for depth in range(80)) + "\nneedle",
        f"{'>' * 500} needle",
    ],
)
def test_no_text_that_a_model_reads_is_hidden(text):
    assert html(text).count("needle") == 1


def test_a_whole_table_gets_no_extra_cell():
    assert html("| a | b |\n|---|---|\n| c \\| d | e |\nf | g\n| h |").count("<td") == 6


class Inspector(HTMLParser):
    def handle_starttag(self, tag, attributes):
        values = dict(attributes)
        assert tag in TAGS.split()
        assert set(values) <= set(ATTRIBUTES.split())
        assert values.get("src", "P") == "P"
        assert values.get("href", "#").startswith(("#", "https://", "a.html"))


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_no_text_gives_a_script_an_active_link_or_a_request(text):
    Inspector().feed(html(text))
