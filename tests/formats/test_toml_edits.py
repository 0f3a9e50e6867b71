"""Setting one key in TOML, whatever form its table is written in."""

import tomllib

import pytest

from skillyard.formats import toml_edits

KEYS = ("a", "b.c", "on")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "text",
    [
        '[a."b.c"]',
        "[ a . 'b.c' ] # [x]\nwhen = 1979-05-27 07:32:00\n[d]\non = true\n",
        '[a]\n"b.c".list = [\n  { on = true }, # ]\n  [1, "]"],\n]\nother = 1',
        'a."b\\u002ec".text = """\n[a."b.c"]\non = true""""\n',
        "a = { 'b.c' = {} }",
        "a = { x = '''}''' , \"b.c\".y = 1 }\n[[d]]\non = true\n",
        "a = {}",
    ],
)
def test_a_key_is_inserted_alone_and_removed_without_a_trace(text, newline):
    text = text.replace("\n", newline)
    expected = tomllib.loads(text)
    expected["a"].setdefault("b.c", {})["on"] = False
    assert toml_edits.find(text, KEYS) is None
    edited = toml_edits.insert(text, KEYS, "false")
    assert tomllib.loads(edited) == expected
    assert toml_edits.remove(edited, toml_edits.find(edited, KEYS)) == text


@pytest.mark.parametrize("text", ["", "[a]\nx = 1\n", '[a."b.c".d]\nx = 1\n'])
def test_a_table_that_is_not_written_out_needs_a_header(text):
    assert toml_edits.insert(text, KEYS, "false") is None


def test_a_comment_that_was_added_to_the_line_stays():
    text = '[a."b.c"]\non = false # Mine.\nx = 1\n'
    assert toml_edits.remove(text, toml_edits.find(text, KEYS)) == '[a."b.c"]\n# Mine.\nx = 1\n'
