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
    answers = dict.fromkeys((params.request_state or "").split(), True)
    for key, response in (params.input_responses or {}).items():
        answers[key] = getattr(response, "action", None) == "accept"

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
        question = f"Allow {request.action} {request.subject!r}? ({request.reason})"
        if context.protocol_version >= _STATELESS_SINCE:
            form = types.ElicitRequestFormParams(message=question, requested_schema=_NO_FIELDS)
            return types.InputRequiredResult(
                input_requests={_key(request): types.ElicitRequest(params=form)},
                request_state=" ".join(key for key, is_yes in answers.items() if is_yes) or None,
            )
        reply = await context.session.elicit_form(question, _NO_FIELDS, context.request_id)
        answers[_key(request)] = reply.action == "accept"


def _key(request: Request) -> str:
    """An answer counts only for the very question that was put."""
    return sha256(repr(request).encode()).hexdigest()


def _can_elicit(context: Context) -> bool:
    capabilities = context.session.client_capabilities
    elicitation = capabilities.elicitation if capabilities else None
    return elicitation is not None and (elicitation.form is not None or elicitation.url is None)
