"""What the user agrees to by trusting a project."""

from typing import NamedTuple


class Reach(NamedTuple):
    """Something that a project could run or reach once it is trusted."""

    kind: str
    name: str
    path: str | None
    digest: str
