import pytest

from skillyard.cli.parsing import parse_arguments
from skillyard.errors import UsageError


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("audit --json --format sarif", "--json does not go with --format"),
        ("audit --reason fine", "--reason is for --accept-risk"),
        ("check --format github --json", "--json does not go with --format"),
        ("check --accept-risk --fix", "--accept-risk does not go with --fix"),
        ("check --explain value_cut --fix", "--explain does not go with --fix"),
        ("check --explain value_cut deploy", "--explain does not go with PATH_OR_ID"),
        ("check --dry-run", "--dry-run is for --fix"),
        ("connect --search --remove", "--remove does not go with --search"),
        ("diff --json --format markdown", "--json does not go with --format"),
        ("install --check --adopt", "--check does not go with --adopt"),
        ("search x --offer --limit 2", "--offer does not go with --limit"),
        ("test --init --runs 3", "--init does not go with --runs"),
        ("test --offline --grade", "--offline does not go with --grade"),
        ("test --dry-run", "--dry-run is for --init"),
        ("trust --remove --trust", "--remove does not go with --trust"),
    ],
)
def test_options_that_contradict_each_other_are_refused(line, message):
    with pytest.raises(UsageError) as refused:
        parse_arguments(line.split())
    assert refused.value.message == message


@pytest.mark.parametrize(
    "line", ["check --explain value_cut --json", "check --fix --dry-run", "test --init --offline"]
)
def test_options_that_agree_are_taken(line):
    parse_arguments(line.split())


def test_a_refusal_is_wrong_usage_and_writes_nothing(site):
    before = site.contents()
    assert site.run("connect", "--search", "--remove").returncode == 2
    assert site.contents() == before
