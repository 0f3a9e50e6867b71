"""How Gemini CLI builds its system prompt, which depends on the model and on some variables."""

import re
from collections.abc import Mapping

from skillyard.errors import FileError
from skillyard.formats.tree import Map
from skillyard.system.environment import Environment

_NO = ("0", "false")


class Prompt:
    def __init__(self, environment: Environment, settings: Map) -> None:
        self._variables = environment.variables
        self._template = _template(environment)
        # Models before Gemini 3 get an older prompt, with other markup.
        self.is_legacy = _is_legacy(environment.variables, settings)

    def omits(self, section: str, placeholder: str) -> str | None:
        """Why it lacks a section, which a user's own prompt would ask for by `placeholder`."""
        if self._template is not None:
            return None if placeholder in self._template else "GEMINI_SYSTEM_MD replaces the prompt"
        variable = f"GEMINI_PROMPT_{section}"
        if self._variables.get(variable, "").strip().lower() in _NO:
            return f"{variable} takes the list out of the prompt"
        return None


def tidied(text: str) -> str:
    """The system prompt never has two blank lines in a row."""
    return re.sub(r"\n{3,}", "\n\n", text) if "\n\n\n" in text else text


def _template(environment: Environment) -> str | None:
    named = environment.variables.get("GEMINI_SYSTEM_MD", "").strip()
    if not named or named.lower() in _NO:
        return None
    if named.lower() in ("1", "true"):
        named = ".gemini/system.md"
    try:
        return environment.files.text(environment.resolve(named))
    except FileError:
        return None


def _is_legacy(variables: Mapping[str, str], settings: Map) -> bool:
    named = variables.get("GEMINI_MODEL") or settings.section("model").get("name")
    family, _, version = str(named).strip().removeprefix("auto-").partition("-")
    return family == "gemini" and version.partition("-")[0].partition(".")[0] != "3"
