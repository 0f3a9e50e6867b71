"""Questions for the user, where a rule says to ask."""

from collections.abc import Callable
from typing import NamedTuple

from skillyard.errors import DeniedError


class Request(NamedTuple):
    """What `approve` is asked about: an action, such as `skill`, on a subject."""

    action: str
    subject: str
    reason: str


Approve = Callable[[Request], bool]


class ApprovalError(DeniedError):
    """A rule says to ask, and there was nobody to ask."""

    code = "approval_required"

    def __init__(self, request: Request) -> None:
        message = f"{request.action} `{request.subject}` needs approval: {request.reason}"
        super().__init__(message, help="add --yes, or give the library an `approve` function")
        self.request = request
