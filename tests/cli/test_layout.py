"""What is printed at a terminal fits it."""

import pytest

from skillyard.cli.layout import Styled, broken, squeezed
from tests.support.terminal import at_terminal

LONG_ID = "review-the-changes-of-a-pull-request-before-it-is-merged-to-main"
SENTENCE = "Use when a change needs reading by someone who has not yet seen it. "


def plain(lines):
    return ["".join(part.text for part in line) for line in lines]


def table(rows, screen, right=(), fit=False):
    texts = [list(column) for column in zip(*rows, strict=True)]
    styles = [[""] * len(rows) for _ in texts]
    return plain(squeezed(texts, styles, right, screen, fit=fit))


@pytest.mark.parametrize(
    "command",
    [
        "list",
        "list --kind all",
        "list --all-hosts",
        f"inspect {LONG_ID}",
        "instructions",
        "commands",
        "cost",
        "search change",
        "check --ignore name_mismatch",
        "audit",
        "sync --kind all --check --host codex",
        "inspect nothing-by-this-rather-long-name-is-in-any-of-the-folders",
    ],
)
def test_only_a_single_long_word_passes_80_columns(everything, command):
    everything.env["NO_COLOR"] = "1"
    everything.skill(LONG_ID, ".claude/skills", description=f"{SENTENCE * 2}It is #1. {SENTENCE}")
    _, shown = at_terminal(everything, *command.split(), columns=80)
    lines = [line.rpartition("\r")[2] for line in shown.split("\r\n")]
    assert len(lines) > 1
    assert [line for line in lines if len(line) > 80 and len(line.split()) > 1] == []


def test_a_line_breaks_between_words_and_keeps_its_styles():
    lines = list(broken([Styled("error: ", "red"), Styled("one two three", "dim")], 14))
    assert plain(lines) == ["error: one two", "  three"]
    assert Styled("three", "dim") in lines[1]


@pytest.mark.parametrize("command", ["skillyard disable a b c d", "`skillyard disable a b c d`"])
def test_a_command_stays_whole_so_that_it_can_be_pasted(command):
    assert plain(broken([Styled(f"help: {command}")], 20)) == ["help:", f"  {command}"]


def test_a_caret_stays_under_its_character(site):
    site.env["NO_COLOR"] = "1"
    site.skill("a", description=f"{SENTENCE * 2}It is #1. {SENTENCE}")
    lines = at_terminal(site, "check", columns=80)[1].splitlines()
    caret = next(number for number, line in enumerate(lines) if line.endswith("^"))
    assert lines[caret - 1][len(lines[caret]) - 1] == "#"


def test_a_long_name_takes_a_line_and_leaves_the_others_aligned():
    rows = [("NAME", "N"), ("short", "1"), ("a-very-long-name-indeed", "22")]
    assert table(rows, 24, right=[1]) == ["NAME    N", "short   1", rows[2][0], "       22"]


def test_a_note_with_no_room_goes_below_its_row():
    rows = [("NAME", "NOTE"), ("sixteen-letters!", "it is switched off")]
    assert table(rows, 24) == [
        "NAME              NOTE",
        "sixteen-letters!",
        "    it is switched off",
    ]


def test_a_description_is_cut_between_words():
    assert table([("a", SENTENCE)], 30, fit=True) == ["a  Use when a change needs ..."]
