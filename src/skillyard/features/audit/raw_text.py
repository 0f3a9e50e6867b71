"""What can hide in any text file: invisible characters, encoded payloads and credentials."""

import base64
import re
from collections.abc import Callable
from contextlib import suppress

from skillyard.features.audit import knowledge
from skillyard.features.audit.collector import Collector
from skillyard.formats.secrets import find_secrets

_INVISIBLE = re.compile(
    "(?P<tags>(?<![\U0001f3f4\U000e0020-\U000e007e])[\U000e0000-\U000e007f]+|[\U000e0020-\U000e007e]{8,})"
    "|(?P<direction>[\u202a-\u202e\u2066-\u2069])"
    "|(?P<run>[\u200b-\u200d\u2060-\u2064\ufeff\ufe00-\ufe0f\U000e0100-\U000e01ef]{3,})"
    "|(?P<split>(?<=[A-Za-z])[\u200b-\u200d\u2060\ufeff]+(?=[A-Za-z]))"
    "|(?P<escape>\x1b)"
)
_UNUSUAL = re.compile(
    "[\x1b\u200b-\u200d\u202a-\u202e\u2060-\u2069\ufe00-\ufe0e\ufeff\U000e0000-\U000e01ef]"
)
_INVISIBLE_NAMES = {
    "direction": "a control that reverses how the text is shown",
    "run": "a run of invisible characters",
    "split": "an invisible character inside a word",
    "escape": "a terminal escape, which can hide text",
}
_ENCODED = re.compile(r"(?<![\w+/])[A-Za-z0-9+/]{24,}+={0,2}|(?:\\x[0-9a-fA-F]{2}){10,}+")
_NAMED_VARIABLE = re.compile(
    r"""(?:\$\{?|\$env:|environ(?:\.get)?[\[(]["']|getenv\(["']|process\.env\.)([A-Z][A-Z0-9_]{2,})"""
)


def read_raw(
    collector: Collector, text: str, read_decoded: Callable[[Collector, str], None]
) -> None:
    collector.voice = "direct"
    collector.note("hosts", *set(knowledge.HOST.findall(text)))
    for name in set(_NAMED_VARIABLE.findall(text)):
        collector.note("credentials" if knowledge.SECRET_NAME.search(name) else "variables", name)
    for kind, start, _ in find_secrets(text):
        _at(collector, text, start).report(
            "embedded_secret", f"holds what looks like a real {kind}"
        )
    for found in _INVISIBLE.finditer(text) if _UNUSUAL.search(text) else ():
        spelled = "".join(chr(ord(char) & 0x7F) for char in found[0]) if found["tags"] else ""
        what = _INVISIBLE_NAMES.get(
            found.lastgroup or "", f"invisible characters that spell `{spelled}`"
        )
        _at(collector, text, found.start()).report("hidden_unicode", f"holds {what}")
    long_words = " ".join(word for word in text.split() if len(word) >= 24)
    for blob in dict.fromkeys(_ENCODED.findall(long_words)):
        if decoded := _decoded(blob):
            inner = Collector()
            inner.start_file("", decoded)
            read_decoded(inner, decoded)
            for finding in inner.findings.values():
                message = f"holds encoded text that {finding.message}: {decoded[:120]}"
                _at(collector, text, text.find(blob)).report(
                    "encoded_payload", message, finding.severity
                )


def _at(collector: Collector, text: str, offset: int) -> Collector:
    collector.line = text.count("\n", 0, offset) + 1
    return collector


def _decoded(blob: str) -> str | None:
    with suppress(ValueError):
        is_hex = re.fullmatch(r"(?:(?:\\x)?[0-9a-fA-F]{2})+", blob[:20_000])
        data = (
            bytes.fromhex(blob[:20_000].replace("\\x", ""))
            if is_hex
            else base64.b64decode(f"{blob[:20_000]}==")
        )
        return text if " " in (text := data.replace(b"\0", b"").decode()) else None
    return None
