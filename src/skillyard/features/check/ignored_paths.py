"""Which paths git ignores, for the findings that do not hold for such a path."""

from collections.abc import Collection

from skillyard.errors import SkillyardError
from skillyard.system.environment import Environment
from skillyard.system.paths import is_within


def ignored_paths(paths: Collection[str], environment: Environment) -> set[str]:
    """They need not exist. If git cannot answer, all count as ignored, so that none is reported."""
    inside = [path for path in paths if is_within(path, environment.project)]
    if not inside:
        return set()
    from skillyard.system.ignoring import Ignoring

    try:
        ignoring = Ignoring(environment, needs_repository=False)
        return ignoring.among({environment.project: inside}, None)
    except SkillyardError:
        return set(inside)
