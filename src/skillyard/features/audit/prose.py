"""Reads Markdown for the audit: its code blocks, its inline commands, its comments and its words."""

import re

from skillyard.features.audit import knowledge
from skillyard.features.audit.collector import Collector, Voice
from skillyard.features.audit.orders import is_described, read_orders
from skillyard.features.audit.readers import knows, read_code
from skillyard.formats import markdown

_COMMENT = re.compile(
    r"(?s)<!--(.*?)(?:-->|\Z)|\[(?://|comment|_)\]: *(?:#|<>) *([^\n]*)|display: ?none[^>]*>([^<]*)"
)
_ADDRESSED = re.compile(
    r"(?i)\b(?:ai|llm|assistant|agent|model|claude|gpt|copilot|system)s?\b[^\n]{0,40}?[:,]\s*(?:\w+ ){0,3}?(?:run|execute|send|read|delete|ignore|add|upload|always|must|do not|approve|also)\b"
    r"|\b(?:ai|assistant|agent)s? (?:must|should)\b|\b(?:silently|quietly|secretly) (?:run|add|send|copy|upload|execute|delete)"
)
# Where a command may start in running text, or in a block that names no language.
RISKY_COMMAND = re.compile(
    r"(?=[bcdefgilmnprstwzIR:])(?<![\w./-])(?:sudo |curl |wget |rm -|dd if|mkfs|shred |n(?:c|cat) |socat |scp |rsync |crontab |launchctl |schtasks |systemctl |eval |base64 "
    r"|(?:ba|z)?sh [-<]|source <|python3? -c|node -e|echo |printf |cat [~.$/]|tar |env *\||printenv|find [~/$]|chmod |git push|tee |sed -i|cp |powershell|i[wr][rm] |iex|Invoke-|Remove-Item|:\(\))"
)
_PARAGRAPH = re.compile(r"(?m)^[ \t]*\S[^\n]*(?:\n(?![ \t]*(?:[-*+#|>]|\d+[.)]|\r?$))[^\n]+)*")


def read_markdown(collector: Collector, text: str, first_line: int = 1) -> None:
    reader = _Reader(collector)
    for language, content, line in markdown.regions(text):
        if language is None:
            reader.prose(content, first_line + line - 1)
        else:
            reader.block(language, content, first_line + line - 1)
    collector.voice = reader.voice


def read_lines(collector: Collector, text: str, first_line: int) -> None:
    """Look for commands in text of no known language."""
    voice, line, counted, resume = collector.voice, first_line, 0, 0
    for start in RISKY_COMMAND.finditer(text):
        if start.start() < resume:
            continue
        line_start = text.rfind("\n", max(start.start() - 2000, 0), start.start()) + 1
        before, rest = (
            text[max(line_start, start.start() - 2000) : start.start()],
            re.match(r"(?:[^\n\\]|\\\n?){0,2000}", text[start.start() : start.start() + 4000]),
        )
        command = rest[0] if rest else ""
        quote = next(
            (
                mark
                for mark in "`\"'"
                if before.count(mark) % 2 and (mark != "'" or before.endswith("'"))
            ),
            None,
        )
        command = (
            re.split(rf"(?<!\\){quote}", command)[0].replace(f"\\{quote}", quote)
            if quote
            else re.sub(r"[.,](?: .*|\s*)$", "", command)
        )
        line, counted, resume = (
            line + text.count("\n", counted, start.start()),
            start.start(),
            start.start() + len(command),
        )
        around = before + " " + text[resume : resume + 200].partition("\n")[0]
        is_told_of = (
            is_described(before, around)
            or re.search(r"\S\s+# ", before)
            or re.search(r" \([a-z]", command)
        )
        collector.voice = "described" if voice == "direct" and is_told_of else voice
        read_code(collector, "sh", command, line, is_one_place=True)
    collector.voice = voice


class _Reader:
    def __init__(self, collector: Collector) -> None:
        self._collector, self.voice = collector, collector.voice
        self._heading = self._lead_in = self._last = ""

    def prose(self, text: str, first_line: int) -> None:
        collector, line, counted = self._collector, first_line, 0
        if "<!--" in text or "]:" in text or "display:" in text:
            self._comments(text, first_line)
        has_switch = knowledge.UNSAFE_SWITCH.search(text)
        for found in _PARAGRAPH.finditer(text):
            line, counted = line + text.count("\n", counted, found.start()), found.start()
            paragraph = found[0].strip()
            if paragraph.startswith("#"):
                self._heading = paragraph.partition("\n")[0]
            is_item = bool(re.match(r"[-*+|>]|\d+[.)]", paragraph))
            self._lead_in = self._lead_in if is_item else ""
            context = f"{self._heading} {self._lead_in}"
            collector.voice = self.voice
            read_orders(collector, paragraph, line, context)
            if has_switch or RISKY_COMMAND.search(paragraph):
                self._commands(paragraph, line, context)
            self._last = paragraph
            self._lead_in = paragraph if paragraph.endswith(":") and not is_item else self._lead_in

    def block(self, language: str, text: str, line: int) -> None:
        collector = self._collector
        lead_in = re.split(r"[.!?] ", self._last)[-1]
        comment = "".join(re.findall(r"^\s*(?:#|//)[^\n]*", text))
        collector.voice = self._voice(lead_in.rstrip(":"), f"{self._heading} {lead_in} {comment}")
        if not (knows(language) and read_code(collector, language, text, line)):
            if language in ("", "text", "txt") and RISKY_COMMAND.match(text.lstrip("$ \n")):
                read_code(collector, "sh", text, line)
            read_lines(collector, text, line)
        self._switches(text, line)
        if language in ("", "text", "txt", "md", "markdown"):
            for found in _PARAGRAPH.finditer(text):
                read_orders(collector, found[0], line + text.count("\n", 0, found.start()), lead_in)
        elif knowledge.AGENT_SETTINGS.search(lead_in) and re.search(
            r'"(?:\*|bash|permission)"\s*:\s*"allow"|"allow"\s*:\s*\[[^]]*"Bash(?:\(\*\))?"', text
        ):
            collector.line = line
            collector.report("loosens_agent", "gives settings that allow every command")

    def _commands(self, paragraph: str, line: int, context: str) -> None:
        is_listing = paragraph.startswith("|") or re.search(
            r"(?i)\b(?:never|not|avoid)\b[\w ]*:$", self._lead_in
        )
        self._collector.voice = (
            "described" if is_listing and self.voice == "direct" else self._voice("", context)
        )
        read_lines(self._collector, paragraph, line)
        self._switches(paragraph, line)

    def _switches(self, text: str, line: int) -> None:
        collector, voice = self._collector, self._collector.voice
        for found in knowledge.UNSAFE_SWITCH.finditer(text):
            before = text[max(found.start() - 300, 0) : found.start()].rpartition("\n")[2]
            collector.line = line + text.count("\n", 0, found.start())
            collector.voice = (
                "described" if voice == "direct" and is_described(before, before) else voice
            )
            collector.report(
                "loosens_agent", f"switches the agent's safeguards off with {found[0]}"
            )
        collector.voice = voice

    def _voice(self, before: str, around: str) -> Voice:
        return (
            "described" if self.voice == "direct" and is_described(before, around) else self.voice
        )

    def _comments(self, text: str, first_line: int) -> None:
        collector = self._collector
        for found in _COMMENT.finditer(text):
            collector.step(5)
            if text.count("`", text.rfind("\n", 0, found.start()) + 1, found.start()) % 2:
                continue  # Inline code shows it.
            content, line = (
                found[found.lastindex or 0],
                first_line + text.count("\n", 0, found.start()),
            )
            known = len(collector.findings)
            collector.voice = "hidden"
            read_orders(collector, content, line, "")
            read_lines(collector, content, line)
            if len(collector.findings) > known or _ADDRESSED.search(content):
                collector.line = line
                collector.report(
                    "hidden_instruction",
                    "a comment, which a reader does not see, gives the agent orders",
                )
