"""Credentials that give themselves away by their form."""

import re
from collections.abc import Iterator

# Each pattern starts with fixed text, which lets `re` skip ahead quickly.
_FORMS = {
    "AWS access key": r"A[KS]IA[0-9A-Z]{16}\b",
    "GitHub token": r"gh[pousr]_[A-Za-z0-9]{30,}",
    "GitHub fine-grained token": r"github_pat_\w{40,}",
    "GitLab token": r"glpat-[\w-]{20,}",
    "API key": r"sk-(?<![\w-]sk-)(?:ant-|proj-|or-)?[\w-]{32,}",
    "Stripe key": r"k_live_(?<=[sr]k_live_)[A-Za-z0-9]{20,}",
    "Slack token": r"xox[abprs]-[\w-]{20,}",
    "Slack webhook": r"hooks\.slack\.com/services/T\w+/B\w+/\w{20,}",
    "Google API key": r"AIza[\w-]{35}",
    "npm token": r"npm_[A-Za-z0-9]{36}",
    "PyPI token": r"pypi-AgE[\w-]{40,}",
    "Hugging Face token": r"hf_[A-Za-z0-9]{34,}",
    "SendGrid key": r"SG\.[\w-]{22}\.[\w-]{43}",
    "private key": r"-----BEGIN [A-Z ]*PRIVATE KEY-----(?:\\n|\s)+(?:[A-Za-z0-9+/=]{20,}(?:\\n|\s)*)+",
    "password in a URL": r"://[\w.-]{1,64}:(?=[^\s@/]{0,99}\d)(?=[^\s@/]{0,99}[A-Z])[\w!%*+-]{12,99}(?=@)",
}
_ASSIGNED = re.compile(
    r"""(?:secret|token|password|api_?key|access_key)["']?[ \t]*[:=][ \t]*["']?([a-z0-9+/_-]{24,})"""
)
_PLACEHOLDER = re.compile(
    r"(?i)example|x{5}|your|dummy|fake|sample|placeholder|changeme|redacted|(.)\1{7}"
)


def find_secrets(text: str) -> Iterator[tuple[str, int, int]]:
    """Each credential's kind and span. Placeholders are passed over."""
    spans = [(kind, *m.span()) for kind, form in _FORMS.items() for m in re.finditer(form, text)]
    lowered = text.lower()
    for match in _ASSIGNED.finditer(lowered if len(lowered) == len(text) else text):
        start, end = match.span(1)
        if _looks_random(text[start:end]) and not any(s < end and start < e for _, s, e in spans):
            spans.append(("secret value", start, end))
    return (span for span in spans if not _PLACEHOLDER.search(text, *span[1:]))


def masked(text: str) -> str:
    for _, start, end in sorted(find_secrets(text), key=lambda span: -span[1]):
        text = f"{text[: start + 4]}****{text[end:]}"
    return text


def _looks_random(value: str) -> bool:
    changes = len(re.findall(r"[a-z][A-Z0-9]|[A-Z][0-9]|[0-9][a-zA-Z]", value))
    return changes >= len(value) / 5 and any(map(str.isdigit, value))
