"""Decides whether a project is trusted, asking the user if that is possible."""

from collections.abc import Callable
from functools import cached_property

from skillyard.core.trust.store import TrustStore
from skillyard.errors import UntrustedError
from skillyard.records.trust import Reach
from skillyard.system.environment import Environment

Consent = bool | Callable[[list[Reach]], bool] | None
HOW_TO_TRUST = (
    "review it with `skillyard trust --dry-run`, then run `skillyard trust` or add --trust"
)


class Trust:
    """The trust in one project.

    `consent` is True or False to settle it, None to go by the trust list, or a function that is
    shown what is new and whose yes is remembered.
    """

    def __init__(
        self,
        environment: Environment,
        host: str,
        consent: Consent,
        find_reach: Callable[[], list[Reach]],
    ) -> None:
        self.project = environment.project
        self.store = TrustStore(environment)
        self._host = host
        self._find_reach = find_reach
        by_variable = environment.variables.get("SKILLYARD_TRUST") == "1"
        self._consent = True if by_variable and consent is not False else consent

    @cached_property
    def reach(self) -> list[Reach]:
        """Everything that the project could run or reach."""
        return self._find_reach()

    def unapproved(self) -> list[Reach]:
        approved = self.store.approved() or set()
        return [item for item in self.reach if item.digest not in approved]

    def is_remembered(self) -> bool:
        """Whether the trust list covers the project as it is now."""
        return self.store.approved() is not None and not self.unapproved()

    def is_given(self) -> bool:
        """Whether the project is trusted, without asking anyone."""
        return self._consent if isinstance(self._consent, bool) else self.is_remembered()

    def obtain(self) -> bool:
        """Whether the project is trusted, asking at most once if it is not."""
        if self.is_given():
            return True
        if not callable(self._consent):
            return False
        is_agreed = self._consent(self.unapproved())
        self._consent = None
        if is_agreed:
            self.grant()
        return is_agreed

    def obtain_for(self, path: str) -> bool:
        """Whether what one file runs is trusted. Other files may have changed since."""
        if self._consent is False or self.store.approved() is None:
            return self.obtain()
        return all(item.path != path for item in self.unapproved()) or self.obtain()

    def require(self, purpose: str) -> None:
        if not self.obtain():
            changed = self.store.approved() is not None and self._consent is not False
            state = "has changed since it was trusted" if changed else "is not trusted"
            raise UntrustedError(f"{purpose}, and {self.project} {state}", help=HOW_TO_TRUST)

    def grant(self) -> None:
        """Remember the project, with what it can run or reach now."""
        self.store.grant(self._host, self.reach)

    def revoke(self) -> bool:
        """Forget the project. Says whether it had been trusted."""
        return self.store.revoke()
