import pytest

from skillyard.features.cost.likeness import near_duplicates

REVIEW = "Use when you review a pull request for defects, risks, style and missing tests"
TEMPLATE = "Automate {} tasks via Hub MCP. Always search tools first for current schemas."


@pytest.mark.parametrize(
    "descriptions",
    [
        {"review": REVIEW, "kit:review": REVIEW},
        {"code-review": REVIEW, "pr-review": REVIEW.replace("missing", "absent")},
        {"review": REVIEW, "second-look": f"{REVIEW}, please.", "review-copy": REVIEW},
    ],
)
def test_a_copy_is_found_though_a_word_differs(descriptions):
    assert near_duplicates(descriptions) == [list(descriptions)]


@pytest.mark.parametrize(
    "blanks",
    [
        {"a": "Asana", "b": "Trello"},
        {"asana": "asana", "trello": "trello"},
        {"a": "Zoho", "b": "Zoho Books"},
        {"a": "billing", "b": "payroll", "c": "hiring"},
        {"a": "C#", "b": "C++"},
        {"aws-cost-report": "cloud", "gcp-cost-report": "cloud"},
        dict.fromkeys("abcd", "your"),
    ],
)
def test_a_template_is_no_duplicate(blanks):
    assert near_duplicates({id: TEMPLATE.format(blank) for id, blank in blanks.items()}) == []


def test_a_copy_is_found_inside_a_family():
    blanks = {"asana": "Asana", "jira": "Jira", "trello": "Trello", "kit:jira": "Jira"}
    descriptions = {id: TEMPLATE.format(blank) for id, blank in blanks.items()}
    assert near_duplicates(descriptions) == [["jira", "kit:jira"]]


def test_a_word_or_two_say_too_little():
    assert near_duplicates({"a": "TODO", "b": "TODO", "c": "", "d": ""}) == []
