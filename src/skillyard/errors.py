"""What can go wrong: findings about files, and the exceptions that carry them."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

Severity = Literal["error", "warning", "info"]


class Place(NamedTuple):
    """A position in a file. `path` names a variable when the text came from the environment."""

    path: str | None = None
    line: int | None = None
    column: int | None = None

    def __str__(self) -> str:
        return ":".join(str(part) for part in self if part is not None)


NOWHERE = Place()


class Diagnostic(NamedTuple):
    """One finding: where, what, and what to do next."""

    code: str
    severity: Severity
    message: str
    path: str | None = None
    line: int | None = None
    column: int | None = None
    help: str | None = None
    evidence: str | None = None

    @property
    def place(self) -> Place:
        return Place(self.path, self.line, self.column)

    @property
    def is_gap(self) -> bool:
        """Whether it says that an answer is not whole."""
        return self.code == "not_evaluated"


class SkillyardError(Exception):
    """A refusal or failure that the user can act on. `code` is stable."""

    code = "failed"

    def __init__(
        self,
        message: str,
        *,
        code: str | None = None,
        help: str | None = None,
        diagnostics: Iterable[Diagnostic] = (),
    ) -> None:
        super().__init__(message)
        self.message = message
        self.code = code or self.code
        self.help = help
        self.diagnostics = list(diagnostics)


class UsageError(SkillyardError):
    """The request itself is wrong: an unknown host, agent or option."""

    code = "usage"


class ConfigError(SkillyardError):
    """The host would not start with this configuration."""

    code = "config_invalid"


class NotFoundError(SkillyardError):
    """There is nothing of that name."""

    code = "skill_not_found"


class DeniedError(SkillyardError):
    """A rule forbids it, or it needed an approval that was not given."""

    code = "denied"


class UntrustedError(SkillyardError):
    """The project has to be trusted first."""

    code = "untrusted"


class FileError(SkillyardError):
    """One file cannot be used. Loaders turn this into a diagnostic and carry on."""

    def __init__(
        self, code: str, message: str, place: Place = NOWHERE, help: str | None = None
    ) -> None:
        super().__init__(message, code=code, help=help)
        self.place = place

    def __str__(self) -> str:
        return f"{self.place}: {self.message}" if self.place.path else self.message

    def diagnostic(self, path: str | None = None, severity: Severity = "error") -> Diagnostic:
        own_path, line, column = self.place
        return Diagnostic(
            self.code, severity, self.message, path or own_path, line, column, self.help
        )


class LimitError(FileError):
    """Input is past one of Skillyard's own limits; the host may well accept it."""

    def __init__(self, message: str, place: Place = NOWHERE) -> None:
        super().__init__("limit_exceeded", message, place, "shrink it; docs/limits.md lists limits")


def causes_of(error: BaseException) -> Iterator[BaseException]:
    """The error, and each that led to it. Libraries wrap the one that says what happened."""
    cause: BaseException | None = error
    while cause:
        yield cause
        wrapped = (each for each in cause.args if isinstance(each, BaseException))
        cause = cause.__cause__ or cause.__context__ or next(wrapped, None)


def did_you_mean(word: str, known: Iterable[str]) -> str | None:
    """A question that offers the nearest known words, if any is near."""
    from difflib import get_close_matches

    by_folded = {name.casefold(): name for name in known}
    wanted = word.casefold()
    near = get_close_matches(wanted, by_folded) or [name for name in by_folded if wanted in name]
    offers = [f"`{by_folded[name]}`" for name in near[:3]]
    return f"did you mean {' or '.join(offers)}?" if offers else None
