"""Puts a request to the user through the client, on either revision of the protocol."""

from collections.abc import Callable
from hashlib import sha256
from typing import Any, TypeVar

from anyio import to_thread
from mcp import types
from mcp.server.context import ServerRequestContext

from skillyard.records.approval import ApprovalError, Approve, Request

Result = TypeVar("Result")
Context = ServerRequestContext[Any, Any]
_STATELESS_SINCE = "2026-07-28"
_NO_FIELDS: Any = {"type": "object", "properties": {}}


async def with_approval(
    context: Context, params: Any, work: Callable[[Approve], Result]
) -> Result | types.InputRequiredResult:
    """Run `work`, and again after each answer. Raises ApprovalError if the client cannot ask."""
    answers = _answers_in(params)

    def approve(request: Request) -> bool:
        if _key(request) not in answers:
            raise ApprovalError(request)
        return answers[_key(request)]

    while True:
        try:
            return await to_thread.run_sync(work, approve)
        except ApprovalError as needed:
            if not _can_elicit(context):
                raise
            request = needed.request
        if context.protocol_version >= _STATELESS_SINCE:
            return _ask_in_result(request, answers)
        reply = await context.session.elicit_form(
            _question(request), _NO_FIELDS, context.request_id
        )
        answers[_key(request)] = reply.action == "accept"


def _answers_in(params: Any) -> dict[str, bool]:
    """What a stateless client sends back: each earlier yes, and its newest answers."""
    answers = dict.fromkeys((params.request_state or "").split(), True)
    for key, response in (params.input_responses or {}).items():
        answers[key] = getattr(response, "action", None) == "accept"
    return answers


def _ask_in_result(request: Request, answers: dict[str, bool]) -> types.InputRequiredResult:
    """A stateless client gets the question as the result, and calls again with the answer."""
    form = types.ElicitRequestFormParams(message=_question(request), requested_schema=_NO_FIELDS)
    approved = [key for key, is_yes in answers.items() if is_yes]
    return types.InputRequiredResult(
        input_requests={_key(request): types.ElicitRequest(params=form)},
        request_state=" ".join(approved) or None,
    )


def _question(request: Request) -> str:
    return f"Allow {request.action} {request.subject!r}? ({request.reason})"


def _key(request: Request) -> str:
    """An answer counts only for the very question that was put."""
    return sha256(repr(request).encode()).hexdigest()


def _can_elicit(context: Context) -> bool:
    capabilities = context.session.client_capabilities
    if capabilities is None or capabilities.elicitation is None:
        return False
    # A client that names no mode takes forms.
    return capabilities.elicitation.form is not None or capabilities.elicitation.url is None
