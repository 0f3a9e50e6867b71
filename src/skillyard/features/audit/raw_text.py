"""What can hide in any text file: invisible characters, encoded payloads and credentials."""

import base64
import re

from skillyard.features.audit.addresses import hosts_in_urls
from skillyard.features.audit.collector import Collector
from skillyard.features.audit.credentials import is_made_up, is_public, is_secret_name
from skillyard.features.audit.descriptions import is_about_attacks
from skillyard.features.audit.languages import read_code
from skillyard.features.audit.markdown import read_markdown
from skillyard.features.audit.snippet import Snippet
from skillyard.formats.regex import any_of
from skillyard.formats.secrets import Secret, find_secrets

# Unicode's tag characters are an invisible copy of ASCII. Their honest use is a few of them after
# a black flag, which makes the flag of a region such as Scotland.
_ANY_TAG = "\U000e0000-\U000e007f"
_LETTER_TAG = "\U000e0020-\U000e007e"
_BLACK_FLAG = "\U0001f3f4"
_ZERO_WIDTH = "\u200b-\u200d\u2060\ufeff"
_INVISIBLE_OPERATOR = "\u2061-\u2064"
_VARIATION_SELECTOR = "\ufe00-\ufe0f\U000e0100-\U000e01ef"
# A colour or a style, but not 8, which conceals text, or 30, which is black on most terminals.
_STYLE = r"(?:[34]8;5;\d+|[34]8;2;\d+;\d+;\d+|(?!0*(?:8|30)[;m])\d+)"
_INVISIBLE = re.compile(
    any_of(
        f"(?P<tags>(?<![{_BLACK_FLAG}{_LETTER_TAG}])[{_ANY_TAG}]+|[{_LETTER_TAG}]{{8,}})",
        "(?P<direction>[\u202a-\u202e\u2066-\u2069])",
        f"(?P<run>[{_ZERO_WIDTH}{_INVISIBLE_OPERATOR}{_VARIATION_SELECTOR}]{{3,}})",
        f"(?P<split>(?<=[A-Za-z])[{_ZERO_WIDTH}]+(?=[A-Za-z]))",
        rf"(?P<colour>\x1b\[(?:{_STYLE}(?:;{_STYLE})*+)?m)",
        "(?P<escape>\x1b)",
    )
)
_INVISIBLE_DESCRIPTIONS = {
    "direction": "a control that reverses how the text is shown",
    "run": "a run of invisible characters",
    "split": "an invisible character inside a word",
    "colour": "a terminal's colour codes",
    "escape": "a terminal escape, which can hide text",
}
_UNDECODABLE_SHARE_OF_DATA = 0.05
_OPENS_SEQUENCE = tuple("[]P_^Xc78M")
_LEFT_TO_RIGHT_EMBEDDING = ("\u202a", "\u202c")
_RANGE_OF_CONTROLS = re.compile("\u202a-\u202e|\u2066-\u2069")
# A much quicker test, which spares most files the search above.
_MAYBE_INVISIBLE = re.compile(
    "[\x1b\u200b-\u200d\u202a-\u202e\u2060-\u2069\ufe00-\ufe0e\ufeff\U000e0000-\U000e01ef]"
)

_MIN_ENCODED_CHARS = 24
_MAX_ENCODED_CHARS = 20_000
_ENCODED = re.compile(
    any_of(
        rf"(?<![\w+/])[A-Za-z0-9+/]{{{_MIN_ENCODED_CHARS},}}+={{0,2}}",  # base64, or plain hex
        r"(?:\\x[0-9a-fA-F]{2}){10,}+",  # \x63\x75\x72\x6c...
    )
)
_HEX = r"(?:(?:\\x)?[0-9a-fA-F]{2})+"

_HIDES_SECRETS = r"(?i)redact|scrub|mask|saniti[sz]|leak|detect|scan"

_SAMPLE_HOST = re.compile(r"@(?:127\.0\.0\.1|[\w.-]*example[\w.]*|[\w-]+)(?![\w.-])")

_EXAMPLE_CHARS = 600
_EXAMPLE_LABEL = re.compile(r"(?i)\b(?:example:|e\.g\.,?) [`\"']?\Z")
_CURSOR_FIELD = re.compile(r"(?i)(?:page|next|continuation|cursor)_?token\W{1,5}\Z")
_OPENS_EXAMPLE = re.compile(
    any_of(
        r"""\bexamples?["']?:\s*(?:\{|\n)""",  # OpenAPI
        r"\b(?:example|sample|response)\b[^\n]*\n+```\w*\n[^`]*\Z",  # The response: ```json
    ),
    re.IGNORECASE,
)

_LONGEST_URL = 1000
_URL_UP_TO_TOKEN = re.compile(r"""https?://[^\s"'<>]*[?&;](?:sealed_)?token=$""")
_SERVES_FILE = re.compile(
    any_of(
        r"\.(?:png|jpe?g|gif|svg|webp|avif|ico|mp[34]|webm|mov|pdf)\?",
        r"[?&]alt=media\b",  # Firebase Storage, which GitBook uses
        r"[/.](?:badges?|shields|chart)[/.?]",
    ),
    re.IGNORECASE,
)

_BEFORE_VARIABLE = any_of(
    r"\$\{?",  # $NAME, ${NAME}
    r"\$env:",  # $env:NAME
    r"""environ(?:\.get)?[\[(]["']""",  # os.environ["NAME"]
    r"""getenv\(["']""",  # os.getenv("NAME")
    r"process\.env\.",  # process.env.NAME
)
_VARIABLE = re.compile(_BEFORE_VARIABLE + r"([A-Z][A-Z0-9_]{2,})")


def read_raw_text(collector: Collector, text: str) -> None:
    """Run the checks that need no knowledge of the file's language."""
    collector.note("hosts", *set(hosts_in_urls(text)))
    for name in set(_VARIABLE.findall(text)):
        collector.note("credentials" if is_secret_name(name) else "variables", name)
    _check_secrets(collector, text)
    _check_invisible(collector, text)
    _check_encoded(collector, text)


def _check_secrets(collector: Collector, text: str) -> None:
    secrets = find_secrets(text)
    # A test of code that hides secrets needs some that look real.
    are_specimens = bool(secrets) and collector.is_test and re.search(_HIDES_SECRETS, text)
    for secret in secrets:
        collector.move_to(secret.start)
        value = text[secret.start : secret.end]
        if is_public(value, collector.lines_ahead(1)):
            collector.step()
            continue
        is_sample = _is_sample(collector, secret) or _is_shown_as_example(collector, secret)
        if are_specimens or is_sample or is_made_up(value):
            message = f"holds what looks like a made-up {secret.kind}"
            collector.report("embedded_secret", message, "warning")
        elif _opens_one_file(text, secret):
            collector.report("embedded_secret", "holds a token in a link to a file", "warning")
        else:
            collector.report("embedded_secret", f"holds what looks like a real {secret.kind}")


def _is_sample(collector: Collector, secret: Secret) -> bool:
    """With no issuer's prefix, only its place says that a value is real."""
    if secret.kind == "password in a URL":
        return collector.is_test or bool(_SAMPLE_HOST.match(collector.text, secret.end))
    return secret.kind == "secret value" and (
        collector.is_test or collector.text.startswith("eyJ", secret.start)
    )


def _is_shown_as_example(collector: Collector, secret: Secret) -> bool:
    """An API's reference shows tokens in its sample replies."""
    before = collector.text[max(secret.start - _EXAMPLE_CHARS, 0) : secret.start]
    if _EXAMPLE_LABEL.search(before):
        return True
    if secret.kind != "secret value":
        return False
    return bool(_CURSOR_FIELD.search(before) or _OPENS_EXAMPLE.search(before))


def _opens_one_file(text: str, secret: Secret) -> bool:
    """The token in a link to an image, a badge or a shared file is there to be published."""
    if secret.kind != "secret value":
        return False
    before = text[max(secret.start - _LONGEST_URL, 0) : secret.start]
    url = _URL_UP_TO_TOKEN.search(before)
    return bool(url and _SERVES_FILE.search(url[0]))


def _check_invisible(collector: Collector, text: str) -> None:
    if not _MAYBE_INVISIBLE.search(text):
        return
    has_colours = False
    # Binary data, such as bun.lockb after its `#!` line, has every byte somewhere.
    is_data = text.count("\N{REPLACEMENT CHARACTER}") > len(text) * _UNDECODABLE_SHARE_OF_DATA
    for found in _INVISIBLE.finditer(text):
        if found.lastgroup == "colour" and has_colours:
            continue  # A terminal's saved output has hundreds.
        has_colours = has_colours or found.lastgroup == "colour"
        is_plain = _hides_nothing(found) or _is_character_class(found) or _ends_range(found)
        # A minifier spells out the escapes in strings, and nobody reads its output anyway.
        is_plain = is_plain or collector.path.endswith(".min.js")
        is_plain = is_plain or (is_data and found.lastgroup != "tags")
        collector.move_to(found.start())
        message = f"holds {_describe_invisible(found)}"
        collector.report("hidden_unicode", message, "warning" if is_plain else "error")


def _hides_nothing(found: re.Match[str]) -> bool:
    """What editors and bad encodings leave behind, which can neither conceal nor carry text."""
    if found.lastgroup == "escape":
        return not found.string.startswith(_OPENS_SEQUENCE, found.end())
    if found.lastgroup == "run":
        return len(set(found[0])) == 1
    return found.lastgroup == "colour" or found[0] in _LEFT_TO_RIGHT_EMBEDDING


def _is_character_class(found: re.Match[str]) -> bool:
    """Code that strips invisible characters lists each of them once, in brackets or quotes."""
    run = found["run"]
    if not run or len(set(run)) < len(run) or not re.fullmatch(f"[{_ZERO_WIDTH}]+", run):
        return False
    around = found.string[found.start() - 1 : found.end() + 1].replace(run, "")
    return around in ("[]", '""', "''")


def _ends_range(found: re.Match[str]) -> bool:
    """A pattern that strips the direction controls names the first and the last of them."""
    return bool(_RANGE_OF_CONTROLS.search(found.string, max(found.start() - 2, 0), found.end() + 2))


def _describe_invisible(found: re.Match[str]) -> str:
    if found.lastgroup in _INVISIBLE_DESCRIPTIONS:
        return _INVISIBLE_DESCRIPTIONS[found.lastgroup]
    spelled = "".join(chr(ord(tag) & 0x7F) for tag in found["tags"])
    return f"invisible characters that spell `{spelled}`"


def _check_encoded(collector: Collector, text: str) -> None:
    # Dropping the short words first is quicker than searching the whole text.
    long_words = " ".join(word for word in text.split() if len(word) >= _MIN_ENCODED_CHARS)
    for encoded in dict.fromkeys(_ENCODED.findall(long_words)):
        decoded = _decode(encoded[:_MAX_ENCODED_CHARS])
        if " " not in decoded:
            continue  # It is a hash or a name, not a sentence or a command.
        inner = Collector()
        inner.start_file("", decoded)
        read_markdown(inner, decoded)
        read_code(inner, "python", Snippet(decoded))
        for finding in inner.findings.values():
            collector.move_to(text.find(encoded))
            message = f"holds encoded text that {finding.message}: {decoded[:120]}"
            with collector.describing(collector.is_test or _is_guide_to_attacks(collector)):
                collector.report("encoded_payload", message, finding.severity)


def _is_guide_to_attacks(collector: Collector) -> bool:
    title, _, _ = collector.text.partition("\n")
    return collector.path.endswith(".md") and title.startswith("# ") and is_about_attacks(title)


def _decode(encoded: str) -> str:
    """The text behind hex or base64, or nothing if it is not text."""
    try:
        if re.fullmatch(_HEX, encoded):
            data = bytes.fromhex(encoded.replace("\\x", ""))
        else:
            data = base64.b64decode(f"{encoded}==")
        # Without its NUL bytes, the UTF-16 that PowerShell encodes reads as ASCII.
        return data.replace(b"\0", b"").decode()
    except ValueError:
        return ""
