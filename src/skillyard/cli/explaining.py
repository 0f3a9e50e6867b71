"""`check --explain`: why a rule exists, with an example."""

from collections.abc import Iterator

from skillyard.cli.console import Block, Line, Styled
from skillyard.cli.reply import Reply
from skillyard.features.explaining import Explanation, explain


def explained_reply(code: str) -> Reply:
    explanation = explain(code)
    return Reply(explanation._asdict(), lambda: _lines(explanation))


def _lines(explanation: Explanation) -> Iterator[Line]:
    yield [Styled(explanation.code, "bold"), f": {explanation.summary}"]
    yield ""
    yield explanation.reason
    yield ""
    host = f", with --host {explanation.host}" if explanation.host else ""
    yield f"For example, in {explanation.file}{host}:" if explanation.file else "For example:"
    yield ""
    yield Block("\n".join(f"    {line}" for line in explanation.example.splitlines()))
