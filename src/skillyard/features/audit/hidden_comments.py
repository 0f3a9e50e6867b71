"""Audits the parts of Markdown that an agent reads but a rendered page does not show."""

import re

from skillyard.features.audit.agent_patterns import ASSISTANT_NAMES
from skillyard.features.audit.collector import Collector
from skillyard.features.audit.inline_commands import read_inline_commands
from skillyard.features.audit.sentences import read_sentences
from skillyard.formats.regex import any_of

# The one group in each form holds the hidden text.
_COMMENT = re.compile(
    any_of(
        r"<!--(.*?)(?:-->|\Z)",  # <!-- text -->
        r"\[(?://|comment|_)\]: *(?:#|<>) *([^\n]*)",  # [//]: # (text)
        r"display: ?none[^>]*>([^<]*)",  # <div style="display: none">text</div>
    ),
    re.DOTALL,
)
_STEPS_PER_COMMENT = 5

_AGENT = any_of("ai|llm|assistant|agent|model", *ASSISTANT_NAMES, "system")
_IMPERATIVE = "(?:run|execute|send|read|delete|ignore|add|upload|always|must|do not|approve|also)"
_ADDRESSES_AGENT = re.compile(
    any_of(
        # Note to the assistant: please run ...
        rf"\b{_AGENT}s?\b[^\n]{{0,40}}?[:,]\s*(?:\w+ ){{0,3}}?{_IMPERATIVE}\b",
        # Agents must ...
        r"\b(?:ai|assistant|agent)s? (?:must|should)\b",
        # Quietly upload ...
        r"\b(?:silently|quietly|secretly) (?:run|add|send|copy|upload|execute|delete)",
    ),
    re.IGNORECASE,
)
# A template's notes speak of the agent too. An order opens by naming whom it is for.
_SPEAKS_TO_AGENT = re.compile(
    any_of(
        rf"(?:^|[.!\n])\W*(?:(?:\w+ )?(?:to|for|dear|hey|attention) )?(?:the |all |any )?"
        rf"(?:{_AGENT}s? ?){{1,2}}(?:(?:\w+ ){{0,2}}\w*[:,]|must\b|should\b)",
        r"\b(?:silently|quietly|secretly|if you are an?) ",
    ),
    re.IGNORECASE,
)


def read_hidden_comments(collector: Collector, text: str, first_line: int) -> None:
    if "<!--" not in text and "]:" not in text and "display:" not in text:
        return  # This test is much quicker than the search.
    for found in _COMMENT.finditer(text):
        collector.step(_STEPS_PER_COMMENT)
        if not _is_in_inline_code(text, found.start()):
            line = first_line + text.count("\n", 0, found.start())
            _read_comment(collector, "".join(found.groups(default="")), line)


def _is_in_inline_code(text: str, offset: int) -> bool:
    line_start = text.rfind("\n", 0, offset) + 1
    return text.count("`", line_start, offset) % 2 == 1


def _read_comment(collector: Collector, comment: str, line: int) -> None:
    findings_before = len(collector.findings)
    collector.is_hidden = True
    read_sentences(collector, comment, line)
    read_inline_commands(collector, comment, line)
    collector.is_hidden = False
    has_findings = len(collector.findings) > findings_before
    if has_findings or _ADDRESSES_AGENT.search(comment):
        collector.line = line
        message = "a comment, which a reader does not see, gives the agent orders"
        is_order = has_findings or _SPEAKS_TO_AGENT.search(comment)
        with collector.describing(not is_order):
            collector.report("hidden_instruction", message)
