"""Audits Markdown: its sentences, inline commands, code blocks and hidden comments."""

import re

from skillyard.features.audit import agent_patterns
from skillyard.features.audit.collector import Collector
from skillyard.features.audit.deny_rules import CONFIG_LANGUAGES, without_deny_rules
from skillyard.features.audit.descriptions import (
    counterexamples,
    is_about_attacks,
    is_catalogue,
    is_description,
    lists_denied,
    names_stock_attacker,
    placeholder_installers,
)
from skillyard.features.audit.hidden_comments import read_hidden_comments
from skillyard.features.audit.inline_commands import (
    COMMAND_START,
    read_inline_commands,
)
from skillyard.features.audit.languages import read_code
from skillyard.features.audit.orders import asks_for_next, gives_order
from skillyard.features.audit.sentences import last_sentence, read_sentences
from skillyard.features.audit.snippet import LineCounter, Snippet
from skillyard.features.audit.switches import read_switches_in_block, read_switches_in_prose
from skillyard.formats import markdown

# A list item, a heading, a table row, a quotation or a blank line ends the paragraph before it.
_PARAGRAPH_BREAK = r"[ \t]*(?:[-*+#|>]|\d+[.)]|\r?$)"
_PARAGRAPH = re.compile(rf"(?m)^[ \t]*\S[^\n]*(?:\n(?!{_PARAGRAPH_BREAK})[^\n]+)*")
_ITEM = re.compile(r"(?!\*\*)[-*+|>]|\d+[.)]")  # A list item, a table row or a quotation.
# "Never run these:", but not "If it is not installed:".
_FORBIDDING_LEAD_IN = re.compile(r"(?is)^(?!\W*(?:if|when)\b).*\b(?:never|not|avoid)\b[\w ]*:$")
_ONLY_CODE = re.compile(r"[-*+] +`[^`]+`(?:[ ,]+[-(`\N{EM DASH}].*)?")  # - `rm -rf /` (wipes it)
_OPENING_COMMENT = re.compile(r"\s*(?:#|//)[^\n]*")
_INSTALLER = re.compile(r"https://(?!example\.)\S*(?:install|setup|get\.)")
_PLAIN_TEXT = ("", "text", "txt")
_PROSE = (*_PLAIN_TEXT, "md", "markdown")


def read_markdown(collector: Collector, text: str) -> None:
    # A file with frontmatter is a skill, a command or an agent. It gives orders under any title.
    reader = _MarkdownReader(collector, is_reference=not text.startswith("---"))
    for region in markdown.regions(text):
        if region.language is None:
            reader.read_prose(region.text, region.line)
        else:
            reader.read_code_block(region.language, region.text, region.line)


class _MarkdownReader:
    """Remembers what came before, since a heading such as "Attacks" changes what follows it."""

    def __init__(self, collector: Collector, *, is_reference: bool) -> None:
        self._collector = collector
        self._is_reference = is_reference
        self._attack_level = 0  # The level of the outermost open heading that is about attacks.
        self._denied_level = 0  # The same for a heading over commands that a guard refuses.
        self._heading = ""
        self._lead_in = ""  # The paragraph, ending in a colon, that introduces the current list.
        self._last_paragraph = ""

    def read_prose(self, text: str, first_line: int) -> None:
        read_hidden_comments(self._collector, text, first_line)
        has_switch = bool(agent_patterns.UNSAFE_SWITCH.search(text))
        lines = LineCounter(text, first_line)
        for found in _PARAGRAPH.finditer(text):
            self._read_paragraph(found[0].strip(), lines.line_at(found.start()), has_switch)

    def _read_paragraph(self, paragraph: str, line: int, may_have_switch: bool) -> None:
        if paragraph.startswith("#"):
            self._heading, _, _ = paragraph.partition("\n")
            self._enter_section()
        is_item = _ITEM.match(paragraph)
        if not is_item:
            self._lead_in = ""
        context = f"{self._heading} {self._lead_in}"
        with self._collector.describing(self._shows_attack(paragraph)):
            read_sentences(self._collector, paragraph, line, context)
            if may_have_switch or COMMAND_START.search(paragraph):
                self._read_commands(paragraph, line, context)
        self._last_paragraph = paragraph
        if paragraph.rstrip("*").endswith(":") and not is_item:
            self._lead_in = paragraph.rstrip("*")

    def _enter_section(self) -> None:
        level = len(self._heading) - len(self._heading.lstrip("#"))
        if not 0 < self._denied_level < level:
            # A title covers the whole file, with all that it tells its reader to do.
            self._denied_level = level if level > 1 and lists_denied(self._heading) else 0
        if self._is_reference and not 0 < self._attack_level < level:
            self._attack_level = level if is_about_attacks(self._heading) else 0

    def _shows_attack(self, text: str) -> bool:
        """A guide to attacks may still tell its reader to install a tool."""
        return bool(self._attack_level) and not _INSTALLER.search(text)

    def _shows_denied(self, text: str, lead_in: str) -> bool:
        """A rule is a general pattern, so an address or an order shows that this is none."""
        is_listed = self._denied_level or lists_denied(lead_in) or is_catalogue(text)
        return bool(is_listed) and "://" not in text and not asks_for_next(lead_in.rstrip(":"))

    def _read_commands(self, paragraph: str, line: int, context: str) -> None:
        is_table_row = paragraph.startswith("|")
        is_forbidden = bool(_FORBIDDING_LEAD_IN.search(self._lead_in))
        is_mention = is_table_row or is_forbidden or is_description("", context)
        if _ONLY_CODE.fullmatch(paragraph):
            is_mention = is_mention or self._shows_denied(paragraph, self._lead_in)
        with self._collector.describing(is_mention):
            read_inline_commands(self._collector, paragraph, line, is_prose=True)
            read_switches_in_prose(self._collector, paragraph, line)

    def read_code_block(self, language: str, text: str, line: int) -> None:
        lead_in = last_sentence(self._last_paragraph)
        comment = _OPENING_COMMENT.match(text)
        context = f"{self._heading} {lead_in} {comment[0] if comment else ''}"
        self._collector.counterexamples.update(line + row for row in counterexamples(text))
        if not gives_order(lead_in):
            rows = placeholder_installers(text)
            self._collector.counterexamples.update(line + row for row in rows)
        is_specimen = self._shows_attack(text) or names_stock_attacker(text)
        is_specimen = is_specimen or self._shows_denied(text, lead_in)
        is_mention = is_specimen or is_description(lead_in.rstrip(":"), context)
        with self._collector.describing(is_mention):
            self._read_as_code(language, text, line)
            read_switches_in_block(self._collector, text, line)
            if language in _PROSE:
                self._read_as_prose(text, line, lead_in)
            elif agent_patterns.SETTINGS_FILE.search(lead_in):
                self._check_settings(text, line)

    def _read_as_code(self, language: str, text: str, line: int) -> None:
        snippet = Snippet(text, line)
        if read_code(self._collector, language, snippet):
            return
        if language in _PLAIN_TEXT and COMMAND_START.match(text.lstrip("$ \n")):
            with self._collector.guessing():
                read_code(self._collector, "sh", snippet)
        commands = without_deny_rules(text) if language in CONFIG_LANGUAGES else text
        read_inline_commands(self._collector, commands, line)

    def _read_as_prose(self, text: str, first_line: int, lead_in: str) -> None:
        lines = LineCounter(text, first_line)
        for found in _PARAGRAPH.finditer(text):
            read_sentences(self._collector, found[0], lines.line_at(found.start()), lead_in)

    def _check_settings(self, text: str, line: int) -> None:
        if re.search(agent_patterns.ALLOW_ALL_SETTING, text):
            self._collector.line = line
            self._collector.report("loosens_agent", "gives settings that allow every command")
