"""Why a request to a model failed, or why its reply cannot be used. No secret is quoted."""

from collections.abc import Iterable
from ssl import SSLCertVerificationError

from pydantic_ai import exceptions, messages

from skillyard.errors import SkillyardError, causes_of
from skillyard.formats.urls import without_secrets

# The code and the help for each HTTP status that the user can do something about.
_REFUSALS = {
    401: ("key_refused", "check the provider's key"),
    403: ("key_refused", "check that the key may use this model"),
    404: ("model_not_found", "check the model's name and the provider's URL"),
    429: ("rate_limited", "wait and try again, or check your quota"),
}
# The code, the words and the help for each way in which a reply can fall short.
_TOO_LONG = (
    "reply_cut_off",
    "was cut off at the model's limit",
    "ask for less at once, or raise the model's output limit or context",
)
_UNFINISHED = ("reply_cut_off", "ended before it was whole", "try again, or check its server")
_BLOCKED = ("reply_blocked", "was blocked", "reword the prompt, or choose another model")
_MALFORMED = ("reply_malformed", "cannot be used", "try again, or choose another model")
_EMPTY = ("reply_malformed", "is empty", "check the provider's URL, and which API it speaks")
_BY_FINISH_REASON = {"length": _TOO_LONG, "content_filter": _BLOCKED, "error": _MALFORMED}
_DETAIL_CHARACTERS = 500
# A shorter value is no secret, and would match ordinary words.
_SHORTEST_SECRET = 5


def require_whole(response: messages.ModelResponse, name: str, *, may_be_empty: bool) -> None:
    """Half a tool call must not run, and half an answer must not pass for one."""
    reason = (response.provider_details or {}).get("finish_reason")
    is_empty = not (response.text or response.tool_calls)
    if response.finish_reason in _BY_FINISH_REASON:
        fault = _BY_FINISH_REASON[response.finish_reason]
    elif is_empty and not (may_be_empty and reason and response.finish_reason):
        fault = _EMPTY
    elif response.state != "complete" or not reason:
        fault = _UNFINISHED
    else:
        return
    code, words, help = fault
    cause = f" ({reason})" if reason else ""
    raise SkillyardError(f"the reply of {name} {words}{cause}", code=code, help=help)


def explained(error: Exception, name: str, secrets: Iterable[object]) -> SkillyardError:
    """`error` is from a library, which may raise anything at a reply that it did not expect."""
    detail = str(error)
    help: str | None
    if isinstance(error, exceptions.ModelHTTPError):
        code, help = _REFUSALS.get(error.status_code, ("model_failed", None))
        detail = _http_detail(error)
    elif isinstance(error, exceptions.ContentFilterError):
        code, _, help = _BLOCKED
    elif untrusted := [e for e in causes_of(error) if isinstance(e, SSLCertVerificationError)]:
        code = "model_failed"
        detail = f"TLS failed: {untrusted[-1]}"
        help = "if your company signs its certificate, name its CA's file in SSL_CERT_FILE"
    elif isinstance(error, exceptions.ModelConnectionError):
        code = "model_failed"
        help = "check that its server is running and reachable"
    elif isinstance(error, exceptions.UnexpectedModelBehavior):
        code, _, help = _MALFORMED
    else:
        code = "model_failed"
        help = "check the provider's settings, and which API it speaks"
    detail = _redacted(detail or type(error).__name__, secrets)
    message = f"the request to {name} failed: {detail[:_DETAIL_CHARACTERS]}"
    return SkillyardError(message, code=code, help=help)


def _http_detail(error: exceptions.ModelHTTPError) -> str:
    # Most servers answer `{"error": {"message": ...}}`, but either level may be missing.
    reason = error.body
    for key in ("error", "message"):
        if isinstance(reason, dict):
            reason = reason.get(key, reason)
    if error.status_code == 429:
        return f"HTTP 429, a rate limit: {reason}"
    return f"HTTP {error.status_code}: {reason}"


def _redacted(text: str, secrets: Iterable[object]) -> str:
    """A server may quote the key or a header, with or without the `Bearer` before it."""
    words = {word for secret in secrets if isinstance(secret, str) for word in secret.split()}
    for word in sorted(words - {"Bearer", "Basic"}, key=len, reverse=True):
        if len(word) >= _SHORTEST_SECRET:
            text = text.replace(word, "...")
    return without_secrets(text)
