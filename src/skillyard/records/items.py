"""Items: the things that a host gives an agent, and what each of them runs or reaches."""

from typing import Literal

Scope = Literal["project", "user", "builtin"]
